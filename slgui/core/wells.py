"""Names of wells. 'A1', 'A01' and 'a1' are one well; rows go on from Z to AA."""

import re
from string import ascii_uppercase

from slgui.core.errors import InputError
from slgui.core.text import plain

_WELL = re.compile(r"(A?[A-Z])[ :_-]?0*([1-9]\d{0,2})")


def row_name(row: int) -> str:
    """The letters of a row counted from 0; also those of a spreadsheet's column."""
    return (row_name(row // 26 - 1) if row >= 26 else "") + ascii_uppercase[row % 26]


def well_name(row: int, column: int) -> str:
    """The well at a row and column counted from 0."""
    return f"{row_name(row)}{column + 1}"


def is_well(text: str) -> bool:
    return bool(_WELL.fullmatch(plain(text).upper()))


def parse_well(text: str) -> tuple[int, int]:
    """A well's row and column, counted from 0."""
    if not (match := _WELL.fullmatch(plain(text).upper())):
        raise InputError(f"'{text}' is not a well, such as A1 or H12.")
    letters = match[1]
    return 26 * (len(letters) - 1) + ascii_uppercase.index(letters[-1]), int(match[2]) - 1


def normalise_well(text: str) -> str:
    return well_name(*parse_well(text))
