"""An instrument that needs no device."""

import math
from collections.abc import Iterator, Sequence

from slgui.api import (
    Bench,
    Choice,
    Conditions,
    Design,
    Experiment,
    Instrument,
    Measurement,
    Number,
    Result,
    Settings,
    setting,
)


class ReactorSettings(Settings):
    optimum: float = setting(0.7, "Optimum", ge=0, le=1)
    """Where in each parameter's range the yield is highest: 0 is its low end, 1 its high end."""
    seconds: float = setting(0, "Reaction time", "s", ge=0, le=60)
    """How long each experiment takes."""


class Reactor(Instrument):
    name = "example-reactor"
    title = "Example reactor (simulated)"
    help = "Makes up a yield between 0 and 100 for any design. These are not measurements."
    supports = frozenset({"simulated", "repeatable"})
    settings: ReactorSettings

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        for experiment in batch:
            bench.progress.sleep(self.settings.seconds)
            places = _places(bench.design, experiment.conditions)
            miss = sum((place - self.settings.optimum) ** 2 for place in places)
            result = Result(round(100 * math.exp(-3 * miss), 2))
            objectives = bench.design.measured_objectives
            yield Measurement(experiment.id, {objective.name: result for objective in objectives})

    def test_connection(self, bench: Bench) -> str:
        return "The simulated reactor is ready."


def _places(design: Design, conditions: Conditions) -> Iterator[float]:
    """Each condition's place in its range, from 0 to 1."""
    for column in design.controlled_columns:
        parameter, value = design.parameter(column), conditions[column]
        if isinstance(parameter, Choice):
            yield parameter.values.index(value) / max(1, len(parameter.values) - 1)
        else:
            low, high = parameter.span if isinstance(parameter, Number) else (0, 1)
            yield (float(value) - low) / (high - low or 1)
