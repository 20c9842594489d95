"""The rows of each visible sheet of an Excel or OpenDocument workbook."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from slgui.core.errors import InputError
from slgui.core.text import number_text
from slgui.storage.sheets.limits import MAX_CELLS, MAX_UNPACKED_BYTES, require_size
from slgui.storage.sheets.numbers import Cell

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_REFERENCE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>')
Place = tuple[str, int, int]
"""A sheet's name, and a row and column counted from 0."""


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def as_cell(value: Any) -> Cell:
    match value:
        case str() | float():
            return value
        case bool():
            return str(value).upper()
        case int():
            return float(value) if abs(value) < 2**53 else str(value)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return str(value)


def workbook_rows(data: bytes, name: str) -> dict[str, list[list[Cell]]]:
    """By sheet. A number that is shown as a percentage comes as it is shown: '85%'."""
    from python_calamine import (
        CalamineWorkbook,
        CellError,
        MergedCellsNotSupported,
        PasswordError,
        SheetVisibleEnum,
    )

    sheets: dict[str, list[list[Cell]]] = {}
    try:
        percentages = list(_percentages(data, name))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except MergedCellsNotSupported:
                sheet, merged = book.get_sheet_by_name(about.name, load_merged_cells=False), []
            if about.visible != SheetVisibleEnum.Visible or sheet.end is None:
                continue
            require_size(name, sheet.end[0] + 1, sheet.end[1] + 1)
            sheets[about.name] = [
                [cell.value if isinstance(cell, CellError) else as_cell(cell) for cell in row]
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            _fill_down(sheets[about.name], merged)
    except InputError:
        raise
    except PasswordError:
        raise InputError(f"{name} has a password. Save a copy without one.") from None
    except Exception as error:  # three parsers, each with its own errors for a damaged file
        raise InputError(
            f"{name} is damaged, has a password or is not a workbook ({error}). "
            "Save it again as .xlsx or .csv."
        ) from None
    for title, row, column in percentages:
        cells = sheets[title][row] if row < len(sheets.get(title, ())) else []
        if column < len(cells) and isinstance(share := cells[column], float):
            # The extra zero keeps 1.234% from looking like a number with a thousands mark.
            shown = number_text(float(f"{share * 100:.14g}"))
            cells[column] = re.sub(r"(\.\d{3})$", r"\g<1>0", shown) + "%"
    return sheets


def _fill_down(
    rows: list[list[Cell]], merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """A cell merged over several rows, such as one temperature, holds for each of them."""
    for (top, left), (bottom, right) in merged:
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
            row[left] = rows[top][left]


def _percentages(data: bytes, name: str) -> Iterator[Place]:
    """calamine gives values without their formats, so those are looked up here."""
    if data.startswith(_OLD_EXCEL):
        yield from _in_xls(data)
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB.")
        if "content.xml" in archive.namelist():
            yield from _in_ods(archive.read("content.xml"))
        elif "xl/workbook.xml" in archive.namelist():
            yield from _in_xlsx(archive, name)


def _is_percentage(number_format: str) -> bool:
    """A quoted or escaped % is only a label: the number is not multiplied."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _in_xls(data: bytes) -> Iterator[Place]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    formats = {
        key for key, form in book.format_map.items() if _is_percentage(form.format_str or "")
    }
    for sheet in book.sheets():
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if book.xf_list[cell.xf_index].format_key in formats:
                    yield sheet.name, row, column


def _attribute(element: ElementTree.Element, name: str, default: str = "") -> str:
    found = (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return next(found, default)


def _in_xlsx(archive: zipfile.ZipFile, name: str) -> Iterator[Place]:
    def part(path: str) -> ElementTree.Element:
        return ElementTree.fromstring(archive.read(path) if path in archive.namelist() else "<a/>")

    styles = part("xl/styles.xml")
    formats = {"9", "10"} | {  # 9 and 10 are Excel's own 0% and 0.00%
        form.get("numFmtId")
        for form in styles.iterfind("{*}numFmts/{*}numFmt")
        if _is_percentage(form.get("formatCode", ""))
    }
    shown = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    wanted = {str(index) for index, style in shown if style.get("numFmtId") in formats}
    targets = {
        link.get("Id"): link.get("Target", "") for link in part("xl/_rels/workbook.xml.rels")
    }
    for sheet in part("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        target = targets[_attribute(sheet, "id")]
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        _require_extent(xml, name)
        if not wanted:
            continue
        row = -1
        for line in ElementTree.fromstring(xml).iterfind("{*}sheetData/{*}row"):
            row, column = int(line.get("r", row + 2)) - 1, -1
            for cell in line:
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column(letters) if letters else column + 1
                if cell.get("s", "0") in wanted:
                    yield sheet.get("name", ""), row, column


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _require_extent(xml: bytes, name: str) -> None:
    """calamine fills the whole rectangle, so one stray cell far out would take gigabytes."""
    references = _REFERENCE.findall(xml)
    if references:
        columns = max(_column(letters.decode()) for letters in {pair[0] for pair in references})
        require_size(name, int(references[-1][1]), columns + 1)


def _in_ods(xml: bytes) -> Iterator[Place]:
    if b"percentage" not in xml:
        return
    count = 0
    for table in ElementTree.fromstring(xml).iterfind(".//{*}table"):
        row = 0
        for line in table.iterfind(".//{*}table-row"):
            rows, column = int(_attribute(line, "number-rows-repeated", "1")), 0
            for cell in line:
                columns = int(_attribute(cell, "number-columns-repeated", "1"))
                if _attribute(cell, "value-type") == "percentage":
                    if (count := count + rows * columns) > MAX_CELLS:
                        raise ValueError("too many cells")
                    for down in range(rows):
                        for across in range(columns):
                            yield _attribute(table, "name"), row + down, column + across
                column += columns
            row += rows
