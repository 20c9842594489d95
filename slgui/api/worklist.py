"""Worklist formats: whatever turns checked transfers into the file that a robot runs.

slgui works out and checks the volumes, wells and sources within a format's `limits`. The format
only writes them down. Volumes are in µL, masses in mg.
"""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slgui.api.component import Component, Settings, setting
from slgui.core.amounts import microlitres, volume_text
from slgui.core.design import Design
from slgui.core.experiment import Experiment
from slgui.core.stock import Labware, Stock
from slgui.core.wells import parse_well, row_name, well_name

__all__ = [
    "Filling",
    "Labware",
    "RobotLimits",
    "Source",
    "Stock",
    "Supply",
    "Transfer",
    "Worklist",
    "WorklistFormat",
    "WorklistSettings",
    "microlitres",
    "parse_well",
    "row_name",
    "volume_text",
    "well_name",
]


class WorklistSettings(Settings):
    dead_volume: float | None = setting(None, "Dead volume", "µL", advanced=True, ge=0)
    """What cannot be drawn from a source. If empty, what is usual for its kind."""
    spare: float = setting(10, "Spare", "%", advanced=True, ge=0, le=100)
    """How much more of each stock to prepare than is drawn."""


@dataclass(frozen=True, kw_only=True)
class RobotLimits:
    ranges: Sequence[tuple[float, float]] = ((0.0, math.inf),)
    """The smallest and largest transfer of each pipette, with its tips."""
    step: float = 0.0
    """Every transfer must be a whole multiple of this; 0 if any volume will do."""
    source: str | Labware | None = None
    """The labware that holds the stocks, or its name. None for a bottle each."""


@dataclass(frozen=True)
class Source:
    """One tube, trough or well of a stock."""

    stock: str
    rack: int
    """Counted from 0."""
    well: str
    """Empty for a bottle."""
    load: float
    """What to put in: all that is drawn, the spare and the dead volume."""


@dataclass(frozen=True)
class Transfer:
    id: str
    plate: str
    well: str
    source: Source
    volume: float
    soils: bool
    """The well already holds something else, so a tip that dips in must not go back."""

    @property
    def stock(self) -> str:
        return self.source.stock


@dataclass(frozen=True)
class Filling:
    """All that goes into one well."""

    experiment: Experiment
    volumes: Mapping[str, float]
    """By liquid stock; those not used are absent."""
    masses: Mapping[str, float]
    """By solid, weighed in before any liquid."""


@dataclass(frozen=True)
class Supply:
    """How much of a stock to prepare."""

    stock: Stock
    drawn: float
    prepare: float
    """Like `drawn`, in mg for a solid."""
    recipe: str
    sources: Sequence[Source] = ()


@dataclass(frozen=True)
class Worklist:
    design: Design
    plate: Labware
    rack: Labware | None
    fillings: Sequence[Filling]
    """Plate by plate, and down each column."""
    supplies: Sequence[Supply]
    """Of the stocks that are used, in the order of addition."""
    transfers: Sequence[Transfer]
    """In the order in which to run them: stock by stock. None is zero."""

    @property
    def plates(self) -> list[str]:
        return list(dict.fromkeys(filling.experiment.plate for filling in self.fillings))

    @property
    def sources(self) -> list[Source]:
        return [source for supply in self.supplies for source in supply.sources]

    @property
    def racks(self) -> int:
        return max((source.rack + 1 for source in self.sources), default=0)


class WorklistFormat(Component):
    kind = "worklist"
    settings: WorklistSettings

    def limits(self) -> RobotLimits:
        return RobotLimits()

    @abstractmethod
    def write(self, worklist: Worklist) -> Mapping[str, bytes]:
        """Each file's name and content. Raise `InputError`, with the cure, for what cannot run."""

    def notes(self, worklist: Worklist) -> Sequence[str]:
        """What the chemist must know before running the files."""
        return ()
