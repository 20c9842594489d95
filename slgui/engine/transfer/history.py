"""Earlier tasks as a campaign keeps them, and as its model is given them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from slgui.api import Task
from slgui.core.design import Design
from slgui.core.errors import InputError
from slgui.core.parameters import Choice, Number
from slgui.core.units import convert
from slgui.core.value import Floats
from slgui.engine.encoding import Encoding


@dataclass(frozen=True, eq=False)
class Earlier:
    """One earlier task."""

    name: str
    source: str
    table: pd.DataFrame
    """The columns and objectives that it shares with the campaign, under the campaign's names."""
    units: Mapping[str, str]
    """By column, its unit when it was copied in; the design may have changed since."""
    descriptors: Mapping[str, float] = field(default_factory=dict)


def units_of(design: Design) -> dict[str, str]:
    numbers = {p.name: p.unit for p in design.parameters if isinstance(p, Number)}
    return numbers | {objective.name: objective.unit for objective in design.measured_objectives}


def table_for(design: Design, earlier: Earlier) -> pd.DataFrame:
    """In the design's present units, without the columns that have become something else."""
    table, units = earlier.table.copy(), units_of(design)
    for name, values in earlier.table.items():
        choice = name in design.columns and isinstance(design.parameter(str(name)), Choice)
        then, now = earlier.units.get(str(name)), units.get(str(name))
        if choice == (values.dtype.kind == "f"):
            del table[name]
        elif then and now:
            try:
                table[name] = convert(values.to_numpy(), then, now)
            except InputError:
                del table[name]
    return table


def as_tasks(
    design: Design, encoding: Encoding, history: Sequence[Earlier], own: Mapping[str, float]
) -> tuple[dict[str, tuple[Task, ...]], Floats | None]:
    """The tasks by objective, and the campaign's own descriptors lined up with theirs."""
    rows = [*(earlier.descriptors for earlier in history), own]
    names = sorted({name for row in rows for name in row})
    described = [np.array([row.get(n, np.nan) for n in names]) if names else None for row in rows]
    tasks: dict[str, tuple[Task, ...]] = {}
    for earlier, descriptors in zip(history, described, strict=False):
        table = table_for(design, earlier)
        x = encoding.matrix(table, fill=False)
        for objective in design.measured_objectives:
            if objective.name in table:
                y = table[objective.name].to_numpy(dtype=float)
                if (known := ~np.isnan(y) & ~np.isnan(x).all(axis=1)).any():
                    task = Task(earlier.name, x[known], y[known], descriptors)
                    tasks[objective.name] = (*tasks.get(objective.name, ()), task)
    return tasks, described[-1]
