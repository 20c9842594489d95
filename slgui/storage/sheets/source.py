"""From a file, pasted cells or a DataFrame to a `Sheet`."""

import hashlib
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from slgui.core.errors import FileError, InputError, unknown
from slgui.core.text import clean, decode
from slgui.storage.sheets.delimited import split_rows
from slgui.storage.sheets.layout import Expected, Rows, find_table
from slgui.storage.sheets.limits import MAX_BYTES, require_size
from slgui.storage.sheets.numbers import is_number
from slgui.storage.sheets.plate_grid import find_grids
from slgui.storage.sheets.questions import Answers, Question, Unsettled
from slgui.storage.sheets.sheet import Column, Sheet
from slgui.storage.sheets.workbook import as_cell, is_workbook, workbook_rows

_BINARY = re.compile("[\x01-\x08]")


@dataclass(frozen=True)
class Pasted:
    """Cells from the clipboard. A plain string is always a path."""

    text: str
    name: str = "The pasted table"


Source = str | os.PathLike[str] | Pasted | pd.DataFrame | Sheet


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_large else file.read(limit + 1)
    except FileNotFoundError:
        raise FileError(f"There is no file {path}.") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder" if path.is_dir() else getattr(error, "strerror", error)
        raise FileError(f"{path} cannot be read: {cause}.") from None
    if too_large or len(data) > limit:
        raise InputError(f"{path.name} is larger than {limit // 10**6} MB, the most that is read.")
    return data


def open_sheet(
    source: Source,
    expected: Expected | None = None,
    answers: Answers | None = None,
    *,
    grids: bool = False,
) -> Sheet:
    """The table in `source`. With `grids`, it may also be laid out as a plate."""
    if isinstance(source, Sheet):
        return source
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    digest = ""
    pages: dict[str, Rows]
    if isinstance(source, Pasted):
        name, pages = source.name, {"": split_rows(source.text, source.name)}
    elif isinstance(source, str | os.PathLike):
        data, name = read_bytes(Path(source)), Path(source).name
        digest = hashlib.sha256(data).hexdigest()
        pages = {**workbook_rows(data, name)} if is_workbook(data) else {"": _rows(data, name)}
    else:
        raise InputError(f"A table is a path or a DataFrame, not a {type(source).__name__}.")
    found, faults = {}, []
    for title, rows in pages.items():
        label = f"{name}, sheet '{title}'" if len(pages) > 1 else name
        plates = find_grids(rows, label) if grids and not _has_header(rows, expected) else []
        for plate in plates:
            found[f"{title} grid at row {plate.lines[0]}".strip()] = plate
        if not plates:
            try:
                found[title] = find_table(rows, label, expected)
            except InputError as fault:
                faults.append(fault)
    if not found:
        raise faults[0] if faults else InputError(f"{name} is empty.")
    chosen = _choose(found, name, expected, answers or {})
    others = tuple(f"'{title}', another part of the file" for title in found if title != chosen)
    return replace(found[chosen], digest=digest, skipped=found[chosen].skipped + others)


def _rows(data: bytes, name: str) -> Rows:
    try:
        text = decode(data)
    except InputError:
        text = None
    if text is None or text.startswith(("%PDF", "SQLite format")) or _BINARY.search(text, 0, 9999):
        raise InputError(f"{name} is not a table. Save it as .xlsx or as CSV UTF-8.")
    return split_rows(text, name)


def _has_header(rows: Rows, expected: Expected | None) -> bool:
    texts = ({cell for cell in row if isinstance(cell, str)} for row in rows[:30])
    return expected is not None and any(sum(map(expected, row)) > 1 for row in texts)


def _choose(found: dict[str, Sheet], name: str, expected: Expected | None, answers: Answers) -> str:
    if len(found) == 1:
        return next(iter(found))
    if "sheet" in answers:
        if answers["sheet"] not in found:
            raise unknown(f"sheet in {name} called", answers["sheet"], found)
        return answers["sheet"]

    def score(sheet: Sheet) -> tuple[int, bool, bool]:
        hits = 2 if sheet.grid else sum(map(expected, sheet.headers)) if expected else 0
        wide = len(sheet.columns) > 1 and len(sheet) > 0
        numbers = any(is_number(cell) for column in sheet.columns for cell in column.cells[:20])
        return min(hits, 2), wide, wide and numbers

    scores = {title: score(sheet) for title, sheet in found.items()}
    best = [title for title in found if scores[title] == max(scores.values())]
    if len(best) == 1:
        return best[0]
    choices = {t: f"{len(found[t])} rows of {', '.join(found[t].headers[:4])}" for t in best}
    raise Unsettled([Question("sheet", f"{name} holds several tables. Which one?", choices)])


def _from_frame(frame: pd.DataFrame) -> Sheet:
    require_size("The table", *frame.shape)
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for header, series in frame.items():
        if series.dtype == "float32":
            series = series.astype(str).astype(float)  # 0.1, not 0.10000000149
        if series.dtype.kind in "fiu":
            cells = series.to_numpy(dtype=float, na_value=np.nan)
        else:
            codes, found = pd.factorize(series.map(repr) if _nested(series) else series)
            plain = [cell.item() if isinstance(cell, np.generic) else cell for cell in found]
            cells = np.array([*map(as_cell, plain), ""], dtype=object)[codes]
        columns.append(Column(clean(str(header)), cells))
    return Sheet("The table", tuple(columns), np.arange(1, len(frame) + 1), frame=True)


def _nested(series: pd.Series) -> bool:
    return series.dtype == object and not all(map(pd.api.types.is_hashable, series))
