"""Any sheet or workbook with a potential and a current."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from slgui.api import Curve, InputError, NumberTable, Reader, Settings
from slgui_plugins.readers.columns import Column, column_of, curves_in, find_layout

_LIKELY = {"potential": (20.0, "V"), "current": (1.0, "A"), "time": (np.inf, "s")}
"""Without a unit, values up to these are taken to be in SI units."""


class Mapping(Settings):
    potential: str = Field("", title="Potential column")
    """Its header, or its number from 1. Left empty, it is found by its header."""
    potential_unit: Literal["V", "mV"] | None = Field(None, title="Potential unit")
    """Needed only if the header names none."""
    current: str = Field("", title="Current column")
    """Its header, or its number from 1."""
    current_unit: Literal["A", "mA", "uA", "µA", "nA", "pA", "mA/cm2"] | None = Field(
        None, title="Current unit"
    )
    """Needed only if the header names none."""
    time: str = Field("", title="Time column")
    """Its header, or its number from 1, if there is one."""
    time_unit: Literal["s", "ms", "min", "h"] | None = Field(None, title="Time unit")
    """Needed only if the header names none."""
    cycle: str = Field("", title="Cycle column")
    """Without one, cycles are told by the turns of the potential."""
    scan_rate: float | None = Field(None, gt=0, title="Scan rate (V/s)")
    """Needed only if there is no time column."""


class AnyTable(Reader):
    name = "table"
    title = "Any table"
    help = "Reads a potential and a current from any CSV file or workbook."
    supports = frozenset({"tables"})
    settings: Mapping

    def recognises(self, data: bytes) -> bool:
        return False

    def read(self, data: bytes) -> list[Curve]:
        raise InputError("It holds no table.")

    def read_table(self, table: NumberTable) -> list[Curve]:
        layout = find_layout(table.headers)
        notes = []
        for role in ("potential", "current", "time", "cycle"):
            if chosen := getattr(self.settings, role).strip():
                index = _position(chosen, table)
                layout[role] = [column_of(role, index, table.headers[index])[1]]
            if role in layout and role in _LIKELY:
                layout[role] = [self._with_unit(role, c, table) for c in layout[role]]
                if bare := [table.headers[c.index] for c in layout[role] if not c.factor]:
                    notes.append(f"'{bare[0]}' names no unit; it is read as {_LIKELY[role][1]}.")
        if missing := [role for role in ("potential", "current") if role not in layout]:
            raise InputError(
                f"None of its columns ({', '.join(x[:30] for x in table.headers[:8])}) is a"
                f" {missing[0]} in a unit that is known. If it holds a curve, choose the columns"
                " (--column potential=1 --column current=2)."
            )
        facts = {"scan_rate": self.settings.scan_rate, "sign_known": False, "notes": tuple(notes)}
        return curves_in(table.headers, layout, table.column, **facts)

    def _with_unit(self, role: str, column: Column, table: NumberTable) -> Column:
        if unit := getattr(self.settings, f"{role}_unit"):
            return replace(column_of(role, 0, unit)[1], index=column.index)
        if column.factor:
            return column
        header = table.headers[column.index]
        if np.any(np.abs(table.column(column.index)) > _LIKELY[role][0]):
            raise InputError(
                f"The column '{header}' names no unit, and its values are too large for"
                f" {_LIKELY[role][1]}. Give the {role} unit, or add it to the header."
            )
        return column


def _position(chosen: str, table: NumberTable) -> int:
    names = [header.strip().casefold() for header in table.headers]
    if chosen.casefold() in names:
        return names.index(chosen.casefold())
    if chosen.isdecimal() and 1 <= int(chosen) <= len(names):
        return int(chosen) - 1
    raise InputError(f"It has no column '{chosen}'; it has {', '.join(table.headers[:20])}.")
