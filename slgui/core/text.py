"""Bytes to text, for every sheet, specification and instrument file."""

from slgui.core.errors import InputError


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if best is None:
        raise InputError("This is not a text file.")
    return str(best)
