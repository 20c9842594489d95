"""What every potentiostat shares: from an experiment to a checked sweep, and on to its curve."""

import math
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from slgui.api import (
    Bench,
    Curve,
    Design,
    DeviceError,
    Experiment,
    InputError,
    Instrument,
    Measurement,
    Number,
    Settings,
    convert,
    fold,
    setting_up,
)
from slgui_plugins.devices.limits import require_within, setting, values_of
from slgui_plugins.devices.links import Link, nonsense
from slgui_plugins.devices.programs import command_line, job_folder, run_program

UNITS = {"start": "V", "vertex": "V", "scan_rate": "V/s", "cycles": "", "step": "mV", "rest": "s"}
"""The settings that a parameter can stand for."""
MAX_POINTS = 1_000_000
PREPARE_SECONDS = 3600
_ATTEMPTS = 3
_BACKLOG = 20_000
_SLACK = 0.005
"""V by which a device's own steps may miss the potential asked for."""
_DRAW_SECONDS = 0.15


class SweepSettings(Settings):
    start: float = setting(0.5, "Start", "V")
    """A cycle goes from here to the vertex and back."""
    vertex: float = setting(-0.5, "Vertex", "V")
    """Where the sweep turns."""
    scan_rate: float = setting(0.1, "Scan rate", "V/s", ge=1e-6)
    """A parameter that is named like a setting, such as 'scan rate', takes its place."""
    cycles: int = setting(1, "Cycles", ge=1, le=1000)
    """How often to sweep there and back."""
    lowest_potential: float = setting(-1.5, "Lowest potential allowed", "V")
    """A sweep that would go lower is not sent."""
    highest_potential: float = setting(1.5, "Highest potential allowed", "V")
    """A sweep that would go higher is not sent."""
    current_limit: float = setting(1.0, "Largest current allowed", "mA", ge=1e-6)
    """If the current reaches this, the cell is switched off and the run stops."""
    current_range: float | None = setting(None, "Current range", "mA", True, ge=1e-6)
    """The largest current that you expect. A range close to it measures more finely."""
    step: float = setting(5.0, "Step", "mV", True, ge=0.1, le=250)
    """Between two points of the curve."""
    rest: float = setting(2.0, "Rest at the start", "s", True, ge=0, le=3600)
    """The start potential is held for this long before the sweep."""
    sets: dict[str, str] = Field(
        default_factory=dict, title="Parameters set", json_schema_extra={"advanced": True}
    )
    """For a parameter of another name, the setting that it stands for, as in {"E": "vertex"} or
    {"log_v": "log10(scan_rate)"}."""
    prepare: Path | None = setting(None, "Program that prepares the cell", advanced=True)
    """Run before each sweep, as for an autosampler, like an external command. Without it, you are
    asked to set whatever the potentiostat cannot."""
    prepare_arguments: tuple[str, ...] = setting((), "Its arguments", advanced=True)
    """Passed on as they are."""
    timeout: float = setting(5.0, "Longest silence", "s", True, ge=0.05, le=600)
    """How long an answer may be overdue."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.lowest_potential >= self.highest_potential:
            raise ValueError("the lowest potential must lie below the highest.")
        if (self.current_range or 0) > self.current_limit:
            raise ValueError("the current range is above the largest current allowed.")
        return self

    @property
    def span(self) -> float:
        return abs(self.vertex - self.start)

    @property
    def interval(self) -> float:
        """s between two points."""
        return self.step / 1000 / self.scan_rate

    @property
    def points(self) -> int:
        return round(2000 * self.cycles * self.span / self.step)

    @property
    def amperes(self) -> float:
        """The current range to choose."""
        return (self.current_range or self.current_limit) / 1000


class Point(NamedTuple):
    potential: float
    current: float
    """A, anodic positive."""
    time: float | None = None
    note: str = ""


class Driver(ABC):
    """A device's protocol. Only numbers are ever put into what it sends."""

    def __init__(self, link: Link) -> None:
        self.link = link

    @abstractmethod
    def identify(self) -> str: ...

    @abstractmethod
    def switch_off(self) -> str:
        """From any state, even amid a sweep; then the device is ready for a command."""

    def configure(self, sweep: SweepSettings) -> None:
        """All that can be done with the cell off."""

    @abstractmethod
    def sweep(self, sweep: SweepSettings, sleep: Callable[[float], None]) -> Iterator[Point]: ...

    def skip_to(self, wanted: Callable[[str], object]) -> str:
        """Pass over what is left of an interrupted exchange."""
        for _ in range(_BACKLOG):
            if wanted(line := self.link.receive()):
                return line
        raise nonsense(line)


class Potentiostat(Instrument):
    supports = frozenset({"automatic", "one-at-a-time"})
    settings: SweepSettings
    shortest_interval = 0.001
    """s between two points."""

    @abstractmethod
    def connect(self, bench: Bench) -> Driver: ...

    def by_hand(self, design: Design) -> list[str]:
        own = self._targets(design)
        return (
            [] if self.settings.prepare else [c for c in design.controlled_columns if c not in own]
        )

    def check(self, batch: Sequence[Experiment], bench: Bench) -> None:
        settings, design = self.settings, bench.design
        if not any(objective.analysis for objective in design.objectives):
            raise InputError(f"{self.title} gives curves. Have an objective come from an analysis.")
        if settings.prepare:
            command_line(settings.prepare, settings.prepare_arguments, bench)
        targets = self._targets(design)
        limits = (settings.lowest_potential, settings.highest_potential, "V")
        for name in {"start", "vertex"} - {target.name for target in targets.values()}:
            require_within(f"The sweep's {name} is", getattr(settings, name), *limits)
        for target in targets.values():
            for what, value in values_of(target.parameter, batch):
                if UNITS[target.name] == "V":
                    require_within(what, target.value(value), *limits)
                elif target.name == "scan_rate" and "step" not in {
                    t.name for t in targets.values()
                }:
                    self._require_pace(f"{what} {target.value(value):g} V/s", target.value(value))
        for experiment in batch:
            self._sweep_of(experiment, design)

    def test_connection(self, bench: Bench) -> str:
        with closing((driver := self.connect(bench)).link):
            return f"Connected to {driver.identify()}"

    def switch_off(self, bench: Bench) -> str:
        # The first try may only flush out half a command, or come before a plug is back in.
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._switch_off(bench)
            except DeviceError:
                time.sleep(self.settings.timeout / 10)
        return self._switch_off(bench)

    def _switch_off(self, bench: Bench) -> str:
        with closing((driver := self.connect(bench)).link):
            return driver.switch_off()

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        for experiment in batch:
            with setting_up():
                self.check([experiment], bench)
                sweep = self._sweep_of(experiment, bench.design)
                driver = self.connect(bench)
            with closing(driver.link):
                with setting_up():
                    driver.switch_off()
                    driver.configure(sweep)
                if sweep.prepare:
                    bench.say(f"Preparing the cell for {experiment.id}.")
                    line = command_line(sweep.prepare, sweep.prepare_arguments, bench)
                    run_program(line, job_folder([experiment], bench), PREPARE_SECONDS, bench)
                bench.say(f"Measuring {experiment.id}.")
                points = driver.sweep(sweep, bench.progress.sleep)
                answer = Measurement(
                    experiment.id, curves=[_curve(points, sweep, experiment, bench)]
                )
                try:
                    driver.switch_off()
                except Exception:
                    yield answer  # The curve is whole, whatever became of the device after it.
                    raise
            yield answer

    def _targets(self, design: Design) -> dict[str, "_Target"]:
        names = {fold(name): name for name in UNITS}
        for column in self.settings.sets:
            design.parameter(column)
        targets: dict[str, _Target] = {}
        for column in design.controlled_columns:
            given = self.settings.sets.get(column, column)
            logarithm = re.fullmatch(r"\s*log10\((.*)\)\s*", given)
            name, parameter = (
                names.get(fold(logarithm[1] if logarithm else given)),
                design.parameter(column),
            )
            if name and isinstance(parameter, Number):
                if any(target.name == name for target in targets.values()):
                    raise InputError(f"Two parameters set the sweep's {name}; '{column}' is one.")
                targets[column] = _Target(parameter, name, bool(logarithm))
            elif column in self.settings.sets:
                raise InputError(
                    f"'{column}' cannot set '{given}'. A number can set: {', '.join(UNITS)}."
                )
        return targets

    def _sweep_of(self, experiment: Experiment, design: Design) -> SweepSettings:
        values = self.settings.model_dump()
        for column, target in self._targets(design).items():
            if column not in experiment.conditions:
                raise InputError(f"{experiment.id} has no value for '{column}'.")
            values[target.name] = target.value(float(experiment.conditions[column]))
        sweep = type(self.settings).parse(values, experiment.id)
        if not 10 * sweep.cycles <= sweep.points <= MAX_POINTS:
            raise InputError(
                f"The sweep of {experiment.id} would have {sweep.points:,} points; it needs from 10 "
                f"a cycle to {MAX_POINTS:,} in all. Change its start, vertex or step."
            )
        self._require_pace(
            f"{experiment.id} has {sweep.scan_rate:g} V/s", sweep.scan_rate, sweep.step
        )
        return sweep

    def _require_pace(self, what: str, rate: float, step: float | None = None) -> None:
        step = step or self.settings.step
        if rate > (most := step / 1000 / self.shortest_interval) * (1 + 1e-9):
            raise InputError(
                f"{what}, but with steps of {step:g} mV this instrument reaches {most:g} V/s. "
                "Nothing was sent. Lower the scan rate, or widen the step."
            )


class _Target(NamedTuple):
    parameter: Number
    name: str
    logarithmic: bool

    def value(self, given: float) -> float:
        if self.logarithmic:
            return 10.0 ** min(given, 300)
        unit, to = self.parameter.unit, UNITS[self.name]
        return float(convert(given, unit, to)) if unit and to else given


def _curve(
    points: Iterator[Point], sweep: SweepSettings, experiment: Experiment, bench: Bench
) -> Curve:
    """Watches the limits, and takes no curve for whole that has a gap or is cut short."""
    low, high = sorted((sweep.start, sweep.vertex))
    stride = 2.5 * sweep.step / 1000 + _SLACK
    got: list[Point] = []
    last, swept, drawn = sweep.start, 0.0, 0.0

    def so_far() -> Curve:
        potential, current, times, notes = zip(*got, strict=True)
        facts = {"name": experiment.id, "technique": "CV", "notes": tuple({*notes} - {""})}
        if times[0] is None:
            return Curve.of(potential, current, scan_rate=sweep.scan_rate, **facts)
        return Curve.of(potential, current, np.array(times), **facts)

    for point in points:
        bench.progress.check()
        if abs(point.current) >= 0.99 * sweep.current_limit / 1000:
            raise DeviceError(
                f"In {experiment.id} the current reached {1000 * point.current:.3g} mA at "
                f"{point.potential:.3f} V; the limit is {sweep.current_limit:g} mA."
            )
        jump = abs(point.potential - last)
        swept += jump
        within = low - _SLACK <= point.potential <= high + _SLACK and jump <= stride
        if (
            not within
            or swept > 2.2 * sweep.span * sweep.cycles + stride
            or len(got) > 5 * MAX_POINTS
        ):
            raise DeviceError(
                f"In {experiment.id} the instrument reported {point.potential:.4g} V after "
                f"{last:.4g} V, which is not the sweep that was sent. Check the cable."
            )
        last = point.potential
        got.append(point)
        if time.monotonic() > drawn and math.isfinite(point.current):
            began = time.monotonic()
            bench.show(so_far())
            drawn = (now := time.monotonic()) + max(_DRAW_SECONDS, 10 * (now - began))
    if swept < (2 * sweep.span - stride) * sweep.cycles or not got:
        raise DeviceError(f"The sweep of {experiment.id} ended early, at {last:.3f} V.")
    curve = so_far()
    if curve.scan_rate and abs(curve.scan_rate / sweep.scan_rate - 1) > 0.1:
        raise DeviceError(
            f"{experiment.id} was swept at {curve.scan_rate:.3g} V/s instead of "
            f"{sweep.scan_rate:g} V/s. Lower the scan rate, or widen the step."
        )
    return replace(curve, scan_rate=curve.scan_rate or sweep.scan_rate)


class _Port(Settings):
    port: str = setting("", "Port", hint="such as COM3; Test connection lists them")
    """The serial port that the instrument is plugged into."""


class SerialSettings(SweepSettings, _Port):
    """The port comes first in the form."""
