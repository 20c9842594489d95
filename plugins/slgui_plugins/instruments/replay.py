"""Answers from a table that is already measured."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from slgui.api import (
    Bench,
    Experiment,
    InputError,
    Instrument,
    Measurement,
    Result,
    Settings,
    setting,
)

if TYPE_CHECKING:
    import pandas as pd


_BOUNDS: dict[float, Literal["<", ">"]] = {-1: "<", 1: ">"}


class ReplaySettings(Settings):
    seconds: float = setting(0.0, "Seconds per experiment", ge=0, le=60)
    """A pause before each answer, so that you can watch the campaign learn."""


class Replay(Instrument):
    name = "replay"
    title = "Replay a measured table"
    help = "Looks each experiment up in a table that is already measured."
    supports = frozenset({"repeatable"})
    settings: ReplaySettings

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        import pandas as pd

        asked = pd.DataFrame([e.conditions for e in batch], columns=list(bench.design.columns))
        missing = []
        values, sides = _look_up(asked, bench)
        for place, experiment in enumerate(batch):
            results = {
                str(name): Result(float(value), _BOUNDS.get(sides[name].iloc[place], ""))
                for name, value in values.iloc[place].items()
                if not math.isnan(value)
            }
            if results:
                bench.progress.sleep(self.settings.seconds)
                yield Measurement(experiment.id, results)
            else:
                missing.append(experiment.id)
        if missing:
            raise InputError(
                f"The replayed table has no result for the conditions of {', '.join(missing)}. "
                "Enter a result by hand, or reject the experiment."
            )

    def truth(self, candidates: pd.DataFrame, bench: Bench) -> pd.DataFrame:
        """Replicates answer with their mean; conditions that the table lacks, with NaN."""
        return _look_up(candidates, bench)[0]


def _look_up(candidates: pd.DataFrame, bench: Bench) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By objective, the mean result, and -1 or 1 where every replicate is that kind of bound."""
    if bench.table is None:
        raise InputError(
            "This campaign has no table to replay. Start one from a measured table, "
            "or choose another instrument."
        )
    inputs = list(bench.design.controlled_columns)
    names = [objective.name for objective in bench.design.measured_objectives]
    if absent := [name for name in (*inputs, *names) if name not in bench.table]:
        raise InputError(f"The replayed table has no column '{absent[0]}'.")
    signs = [f"{name}_bound" for name in names]
    table = _keys(bench.table[inputs]).join(bench.table[names])
    table = table.join(bench.table.reindex(columns=signs, fill_value=0.0))
    means = table.groupby(inputs, as_index=False, sort=False, dropna=False).mean()
    found = _keys(candidates[inputs]).merge(means, how="left", on=inputs).set_axis(candidates.index)
    return found[names], found[signs].set_axis(names, axis=1)


def _keys(conditions: pd.DataFrame) -> pd.DataFrame:
    """Numbers rounded to about 11 digits, so that 0.1 + 0.2 finds the row of 0.3."""
    keys = conditions.copy()
    for name, numbers in conditions.select_dtypes("number").items():
        mantissa, exponent = np.frexp(numbers.to_numpy(float))
        keys[name] = np.ldexp(np.round(mantissa * 2.0**36), exponent - 36)
    return keys
