"""Answers from a table that is already measured."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from slgui.api import Bench, Experiment, InputError, Instrument, Measurement, Result, Settings

if TYPE_CHECKING:
    import pandas as pd


class ReplaySettings(Settings):
    seconds: float = Field(0.0, ge=0, le=60, title="Seconds per experiment")
    """A pause before each answer, so that you can watch the campaign learn."""


class Replay(Instrument):
    name = "replay"
    title = "Replay a measured table"
    help = "Looks each experiment up in a table that is already measured."
    supports = frozenset({"automatic", "repeatable"})
    settings: ReplaySettings

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        import pandas as pd

        asked = pd.DataFrame([e.conditions for e in batch], columns=list(bench.design.columns))
        missing = []
        for experiment, row in zip(batch, self.truth(asked, bench).to_dict("records"), strict=True):
            results = {str(name): Result(v) for name, v in row.items() if not math.isnan(v)}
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
        if bench.table is None:
            raise InputError(
                "This campaign has no table to replay. Start one from a measured table, "
                "or choose another instrument."
            )
        inputs = list(bench.design.controlled_columns)
        names = [objective.name for objective in bench.design.measured_objectives]
        if absent := [name for name in (*inputs, *names) if name not in bench.table]:
            raise InputError(f"The replayed table has no column '{absent[0]}'.")
        table = _keys(bench.table[inputs]).join(bench.table[names])
        means = table.groupby(inputs, as_index=False, sort=False, dropna=False).mean()
        found = _keys(candidates[inputs]).merge(means, how="left", on=inputs)
        return found[names].set_axis(candidates.index)


def _keys(conditions: pd.DataFrame) -> pd.DataFrame:
    """Numbers rounded to about 11 digits, so that 0.1 + 0.2 finds the row of 0.3."""
    keys = conditions.copy()
    for name, numbers in conditions.select_dtypes("number").items():
        mantissa, exponent = np.frexp(numbers.to_numpy(float))
        keys[name] = np.ldexp(np.round(mantissa * 2.0**36), exponent - 36)
    return keys
