"""Tables of nothing but numbers, as text: quickly, without pandas, and in pieces, so that the
window goes on meanwhile.
"""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
from pydantic_core import to_json

from slgui.core.text import decode
from slgui.core.value import Floats

_PIECE = 200_000
"""Bytes."""
_START = re.compile(rb'([^\r\n"\0]{3,2000})\r?\n[-+\d][-+\d.eE ]*([,;\t])')


def number_lines(rows: Floats, separator: str = ",") -> Iterator[str]:
    """Each number as the shortest text that reads back the same; NaN as an empty cell."""
    for piece in np.array_split(rows, rows.size // 20_000 + 1) if rows.size else ():
        # JSON's writer does this several times sooner than `repr`.
        text = to_json((piece + 0.0).tolist()).decode()[2:-2].replace("],[", "\n") + "\n"
        text = text.replace(".0,", ",").replace(".0\n", "\n").replace("NaN", "")
        yield text.replace("Infinity", "inf").replace(",", separator)


def plain_numbers(data: bytes) -> tuple[list[str], Floats] | None:
    """The headers and rows of a table as programs write it: a line of names, and then only
    numbers with decimal points. None for anything else, which is for `open_sheet`.
    """
    if not (start := _START.match(data)):
        return None
    separator = start[2].decode()
    headers = [header.strip() for header in decode(start[1]).split(separator)]
    if not all(re.match(r"[^-+.\d]", header) for header in headers):
        return None
    try:
        lines = chain.from_iterable(_pieces(data, start.end(1)))
        rows = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    return (headers, rows) if rows.shape[1] == len(headers) else None


def _pieces(data: bytes, start: int) -> Iterator[list[str]]:
    while start < len(data):
        stop = data.find(b"\n", start + _PIECE) + 1 or len(data)
        yield data[start:stop].decode("ascii").splitlines()
        start = stop
