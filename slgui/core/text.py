"""Bytes to text, and text as people type it, for every sheet, specification and instrument file."""

import math
import re
import unicodedata

from slgui.core.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\xad\u200b\u200e\u200f\ufeff]"
)
_LOOKALIKES = str.maketrans("−–—‐‑’‘′", "-----'''")


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library scores prose, and would rank a table of '°C' and numbers as Windows-1252.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise InputError("This is not a text file.")
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))


def clean(text: str) -> str:
    """Without outer spaces and invisible marks, and with each accent stored one way."""
    if text.isascii() and text.isprintable():
        return text.strip()
    visible = _INVISIBLE.sub("", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", visible).strip()


def plain(text: str) -> str:
    """With one spelling for what looks alike: full-width letters, subscripts, dashes, spaces."""
    return " ".join(unicodedata.normalize("NFKC", clean(text)).translate(_LOOKALIKES).split())


def fold(text: str) -> str:
    """What two names share if they differ only in case, spacing or a closing full stop."""
    return re.sub(r"[\s_]+", "", plain(text).casefold()).rstrip(".:")


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`, with no '.0' on a whole number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def counted(count: float, noun: str) -> str:
    """'1 well' or '1,536 wells'."""
    return f"{count:,.0f} {noun}{'s' * (count != 1)}"


def with_unit(name: str, unit: str) -> str:
    """'Yield (%)', as in a header or on an axis."""
    return f"{name} ({unit})" if unit else name
