"""TOML, as people write and save it."""

import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from slgui.core.errors import InputError
from slgui.core.text import decode
from slgui.storage.files import read_bytes

MAX_BYTES = 5_000_000
_AS_TYPED = str.maketrans({"\xa0": " ", "\u3000": " ", "\u202f": " ", "\u200b": "", "\ufeff": ""})


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    path = Path(path)
    text = unicodedata.normalize("NFC", decode(read_bytes(path, MAX_BYTES))).translate(_AS_TYPED)
    if "\0" in text:
        raise InputError(f"{path.name} is not a text file. Save it as plain text.")
    text = re.sub(r"(?m)^```\w*\s*?$", "", re.sub(r"\r\n?", "\n", text))
    # In "C:\data\new.csv" a backslash is a folder, though TOML would read \n as a line break.
    text = re.sub(r"(?m)^(\s*candidates\s*=\s*\")([^\"\n]*)", _forward_slashes, text)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path.name} has too many brackets within brackets.") from None
    except ValueError as error:
        fault = str(error)
    try:  # as a word processor or a web page leaves it
        return tomllib.loads(text.translate(str.maketrans("“”„‘’−", '"""\'\'-')))
    except (ValueError, RecursionError):
        raise InputError(f"{path.name}: {_explained(fault, text)}") from None


def _forward_slashes(match: re.Match[str]) -> str:
    return match[1] + re.sub(r"\\\\|\\(?![uU][0-9a-fA-F]{4})", "/", match[2])


def _explained(fault: str, text: str) -> str:
    place = re.search(r"line (\d+)", fault)
    line = text.split("\n")[int(place[1]) - 1].strip()[:80] if place else ""
    if re.search(r"=\s*-?\d+,\d", line):
        hint = " Write numbers with a decimal point."
    elif re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        hint = " Write true and false in small letters."
    elif "Invalid value" in fault or re.search(r"=\s*[\d.]+\s*[^\d\s.#]", line):
        hint = ' Each name needs a value, and text stands in quotation marks: unit = "mV".'
    else:
        hint = ""
    return f"{fault}{f': {line}' if line else ''}.{hint}"
