"""A made-up plate of six-metal oxide catalysts, so that there is always something to try."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from slgui.api import (
    Bench,
    Design,
    Experiment,
    Floats,
    InputError,
    Instrument,
    Measurement,
    Mixture,
    Result,
    Settings,
    convert,
    setting,
)

if TYPE_CHECKING:
    import pandas as pd

METALS = 6


class PlateSettings(Settings):
    plate: int = setting(3, "Plate number", ge=0)
    """Each number is another plate, with its best catalysts in another place."""
    scatter: float = setting(4.0, "Scatter (mV)", ge=0, le=100)
    """How far samples stray from the smooth trend. A sample gives the same value every time."""
    seconds: float = setting(0.0, "Seconds per experiment", ge=0, le=60)
    """A pause before each answer, so that you can watch the campaign learn."""


class SimulatedPlate(Instrument):
    name = "simulated-plate"
    title = "Simulated catalyst plate"
    help = "Makes up an overpotential for any mixture of six metals. These are not measurements."
    supports = frozenset({"simulated", "repeatable"})
    settings: PlateSettings

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        metals, name = _metals(bench.design), bench.design.measured_objectives[0].name
        for experiment in batch:
            bench.progress.sleep(self.settings.seconds)
            fractions = np.array([[experiment.conditions[m] for m in metals]], dtype=float)
            value = float(self._answer(fractions, bench.design)[0])
            yield Measurement(experiment.id, {name: Result(value)})

    def truth(self, candidates: pd.DataFrame, bench: Bench) -> pd.DataFrame:
        values = self._answer(candidates[_metals(bench.design)].to_numpy(float), bench.design)
        return candidates[[]].assign(**{bench.design.measured_objectives[0].name: values})

    def _answer(self, fractions: Floats, design: Design) -> Floats:
        volts = overpotential(fractions, self.settings.plate, self.settings.scatter / 1000)
        unit = design.measured_objectives[0].unit or "V"
        return (volts * float(convert(1.0, "V", unit))).round(6)


def overpotential(fractions: Floats, plate: int, scatter: float) -> Floats:
    """(n,) volts for (n, 6) fractions: a volcano in binding energy, with pair effects on top."""
    rng = np.random.default_rng([plate, METALS])
    binding = rng.permutation(np.linspace(-1, 1, METALS))
    alone = rng.uniform(0, 0.06, METALS)
    pairs = np.triu(rng.normal(0, 0.035, (METALS, METALS)), 1)
    phase = np.zeros(METALS)
    phase[rng.choice(METALS, 4, replace=False)] = rng.dirichlet(np.full(4, 3.0))
    roots = np.sqrt(fractions.clip(0))
    trend = (
        0.39
        + 0.05 * np.abs(fractions @ binding - phase @ binding)
        + fractions @ alone
        + ((roots @ pairs) * roots).sum(axis=1)
        - 0.05 * np.exp(-np.square(roots - np.sqrt(phase)).sum(axis=1) / 0.3)
    )
    trend += 0.004 * np.sin(roots @ rng.normal(0, 4, (METALS, 8)) + np.arange(8)).sum(axis=1)
    # A sum of fast waves is nearly normal, and depends on the composition alone.
    waves = np.sin(fractions @ rng.normal(0, 300, (METALS, 8)) + rng.uniform(0, 2 * np.pi, 8))
    return trend + scatter * waves.sum(axis=1) / 2


def _metals(design: Design) -> list[str]:
    mixtures = [p for p in design.parameters if isinstance(p, Mixture)]
    if not mixtures or len(mixtures[0].components) != METALS or len(design.measured_objectives) > 1:
        raise InputError(
            "The simulated plate needs a mixture of six metals and one measured objective. "
            "Choose another instrument for this design."
        )
    return list(mixtures[0].components)
