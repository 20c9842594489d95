"""Gamry Framework's .DTA: tab-separated settings, then tables whose lines start with a tab."""

import re

import numpy as np

from slgui.api import Curve, Floats, InputError, Reader
from slgui_plugins.readers import text as lines

_TABLE = re.compile(r"\nCURVE\d*\tTABLE\t?(\d{0,9}).*\n+(.*)\n+.*\n")
_TABLE_END = re.compile(r"\n[A-Za-z]")
_ABORTED = re.compile(r"\nEXPERIMENTABORTED\tTOGGLE\tT")
_COLUMNS = {
    "potential": ("Vf", "Vstep", "Vfwd"),
    "current": ("Im", "Idif"),
    "time": ("T",),
    "cycle": ("Cycle",),
    "applied": ("Sig",),
}


class Gamry(Reader):
    name = "gamry"
    title = "Gamry (.DTA)"
    help = "Reads Gamry Framework's data files."

    def recognises(self, data: bytes) -> bool:
        return bool(re.match(rb"(EXPLAIN|VFP600)\s+TAG\t", lines.opening(data)))

    def read(self, data: bytes) -> list[Curve]:
        text = lines.text_of(data)
        tables: list[dict[str, Floats]] = []
        notes: tuple[str, ...] = ()
        head = ""
        for match in _TABLE.finditer(text):
            head = head or text[: match.start()]
            end = _TABLE_END.search(text, match.end() - 1)
            block = text[match.end() : end.start() + 1 if end else None]
            if "\n" not in block.lstrip("\n"):
                notes = notes if end else (lines.CUT_SHORT,)
                continue
            table, notes = _read_table(lines.cells(match[2], "\t"), block)
            tables.append(table)
            if table["current"].size < int(match[1] or 0):
                notes = (lines.CUT_SHORT,)
        if not tables:
            other = re.search(r"\n(\w+CURVE)\tTABLE", text)
            impedance = other and other[1] == "ZCURVE"
            raise InputError("It holds impedances, not a curve." if impedance else lines.NO_POINTS)
        rows = (line.split("\t") for line in head.split("\n"))
        settings = {row[0]: row[2:] or row[1:] for row in rows if row[0] and len(row) > 1}
        metadata = {key: values[0] for key, values in settings.items()}
        # One cycle can span several tables, so they are joined.
        roles = [role for role in _COLUMNS if all(role in table for table in tables)]
        arrays = {role: np.concatenate([table[role] for table in tables]) for role in roles}
        applied = arrays.pop("applied", arrays["potential"])
        tag = metadata.get("TAG", "")
        technique = lines.technique_of(tag)
        if _ABORTED.search(text):
            notes = (lines.ABORTED,)
        elif technique in ("CV", "LSV") and _short_of(settings.get("VFINAL", []), applied):
            notes = notes or (lines.ABORTED,)
        curve = Curve.of(
            **arrays,
            technique=technique,
            scan_rate=lines.number(metadata.get("SCANRATE", "")) * 1e-3,
            notes=notes,
            metadata=metadata,
            sign_known=metadata.get("CONVENTION", "1") == "1",
        )
        return [curve]


def _read_table(names: list[str], block: str) -> tuple[dict[str, Floats], tuple[str, ...]]:
    places = {
        role: names.index(name)
        for role, choices in _COLUMNS.items()
        for name in reversed(choices)
        if name in names
    }
    if "potential" not in places or "current" not in places:
        raise InputError("Its table has no potential (Vf) and current (Im), so it holds no curve.")
    numbers, notes = lines.read_rows(block, "\t", list(places.values()))
    return {role: numbers[place] for role, place in places.items()}, notes


def _short_of(final: list[str], applied: Floats) -> bool:
    """Whether the sweep ends away from its final potential; 'F' marks one against the reference."""
    reach = 0.01 + 1.5 * np.abs(np.diff(applied[-9:])).max(initial=0)
    return final[1:2] == ["F"] and bool(abs(applied[-1] - lines.number(final[0])) > reach)
