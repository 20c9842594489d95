"""Princeton Applied Research VersaStudio's .par: sections of settings, and segments of rows."""

import re
from dataclasses import replace

import numpy as np

from slgui.api import Curve, InputError, Reader
from slgui_plugins.readers import text as lines

_ACTION = re.compile(r"<Action(\d{1,6})>([^<]*(?:<(?!/?Action)[^<]*)*)")
_DEFINITION = re.compile(r"\nDefinition=(.*)\n")
_COLUMNS = ("E(V)", "I(A)", "Elapsed Time(s)", "Segment #", "ActionId")


class VersaStudio(Reader):
    name = "par"
    title = "PAR VersaStudio (.par)"
    help = "Reads the data files of Princeton Applied Research's VersaStudio."

    def recognises(self, data: bytes) -> bool:
        return lines.opening(data).startswith(b"<Application>")

    def read(self, data: bytes) -> list[Curve]:
        head, *segments = _DEFINITION.split(lines.text_of(data))
        # Action 0 holds what the others have in common.
        actions = [lines.pairs(x.split("\n"), "=") for n, x in _ACTION.findall(head) if int(n)]
        measuring = [action for action in actions if "loop" not in action.get("Name", "").lower()]
        curves = []
        for definition, rest in zip(segments[::2], segments[1::2], strict=True):
            block, closed, _ = rest.partition("</Segment")
            if block.strip():
                found = _curves(lines.cells(definition, ","), block, measuring)
                cut = [replace(curve, notes=(lines.CUT_SHORT,)) for curve in found]
                curves += found if closed else cut
        if not curves:
            raise InputError(lines.NO_POINTS)
        return curves


def _curves(names: list[str], block: str, actions: list[dict[str, str]]) -> list[Curve]:
    """A curve for each action that left rows."""
    if "E(V)" not in names or "I(A)" not in names:
        raise InputError("It has no columns E(V) and I(A), so it holds no curve.")
    places = {name: names.index(name) for name in _COLUMNS if name in names}
    if len(actions) < 2:
        places.pop("ActionId", None)
    numbers, _ = lines.read_rows(block, ",", list(places.values()))
    columns = {name: numbers[place] for name, place in places.items()}
    rows = np.arange(columns["E(V)"].size)
    ids = columns.get("ActionId", rows * 0)
    # ActionId tells only the kind of action; two of one kind are told apart by their segments.
    ends = np.cumsum([lines.number(action.get("Segments", "")) for action in actions])
    segment = columns.get("Segment #")
    if len(actions) > 1 and segment is not None and np.nanmax(segment, initial=0) < ends[-1]:
        ids = np.searchsorted(ends, segment, "right")
        actions = [actions[id] for id in np.unique(ids) if id < len(actions)]
    parts = np.split(rows, np.flatnonzero(np.abs(np.diff(ids)) > 0) + 1)
    curves = []
    for index, part in enumerate(parts):
        # With loops or skipped actions, which rows are whose is not sure: the rows speak instead.
        settings = actions[index] if len(actions) == len(parts) else {}
        name = settings.get("Name", "")
        curve = Curve.of(
            *(columns[key][part] if key in columns else None for key in _COLUMNS[:4]),
            name=name,
            technique=lines.technique_of(name) or name,
            scan_rate=lines.number(settings.get("Scan Rate (V/s)", "")),
            metadata=settings,
            sign_known=False,
        )
        curves.append(curve)
    return curves
