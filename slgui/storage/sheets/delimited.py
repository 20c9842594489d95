"""The rows of CSV and of pasted cells, whatever separates them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import cast

import pandas as pd

from slgui.core.errors import InputError
from slgui.storage.sheets.layout import Rows
from slgui.storage.sheets.limits import MAX_ROWS, require_size

_SEPARATORS = "\t;,|"
_SEPARATING_COMMA = re.compile(r"\A.*,|(?<!\d),|,(?!\d)")
_SAMPLE = 200
_LARGE = 500_000
"""Characters."""


def split_rows(text: str, name: str) -> Rows:
    text = text.lstrip("\ufeff").replace("\0", "").removesuffix("\x1a")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda mark: _longest_run(text[:_LARGE], mark))
        if separator == "," and not _SEPARATING_COMMA.search(text):
            separator = "\t"  # one column, of '0,5' or '1,4-dioxane'
    if len(text) > _LARGE and (block := _block(text, separator, name)) is not None:
        return block
    try:
        rows = _rows(text, separator, name, strict=True)
    except csv.Error:
        rows = _rows(text, separator, name, strict=False)
    require_size(name, len(rows), max(map(len, rows), default=0))
    return rows


def _block(text: str, separator: str, name: str) -> Rows | None:
    """The same cells as an array and much sooner, if all rows are as long and none is quoted."""
    height = text.count("\n") + (not text.endswith("\n"))
    width = text.count(separator, 0, text.find("\n")) + 1
    if '"' in text or width == 1 or text.count(separator) != height * (width - 1):
        return None
    require_size(name, height, width)
    try:
        table = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
    except ValueError:
        return None
    return cast(Rows, table.to_numpy()) if table.shape == (height, width) else None


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(text: str, separator: str, name: str, strict: bool) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    try:
        # Row by row, since one call into C would hold up the window's thread.
        for row in islice(_reader(text, separator, strict), MAX_ROWS + 2):
            rows.append(tuple(row))
    except csv.Error as error:
        # Text after a closing quotation mark is harmless; an open one swallows the rows below.
        if strict and "expected after" in str(error) and _quotes_close(text):
            raise
        raise InputError(
            f"{name}, row {len(rows) + 1}: a quotation mark is opened and never closed, or a cell "
            "is far too long."
        ) from None
    return rows


def _quotes_close(text: str) -> bool:
    return all(line.count('"') % 2 == 0 for line in text.splitlines())


def _longest_run(text: str, separator: str) -> int:
    """How many rows on end it splits. A decimal comma does not split the header."""
    try:
        rows = [row for row in islice(_reader(text, separator), _SAMPLE) if "".join(row).strip()]
    except csv.Error:
        return 0
    runs = groupby(rows, key=lambda row: len(row) > 1)
    return max((len(list(run)) for split, run in runs if split), default=0)
