"""Instruments: whatever turns planned experiments into results."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from slgui.api.component import Component
from slgui.core.curve import Curve
from slgui.core.design import Design
from slgui.core.experiment import Conditions, Experiment, Result
from slgui.core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Bench", "Instrument", "Measurement"]


@dataclass(frozen=True)
class Bench:
    """What an instrument may know of its campaign."""

    design: Design
    table: pd.DataFrame | None = None
    """The measured table of a replay: a column per parameter and objective."""
    progress: Progress = field(default_factory=Progress)
    show: Callable[[Curve], None] = lambda curve: None
    """Call it with the curve so far, to have it drawn live."""


@dataclass(frozen=True)
class Measurement:
    id: str
    """The experiment that it belongs to."""
    results: Mapping[str, Result] = field(default_factory=dict)
    curves: Sequence[Curve] = ()
    """Kept in the campaign, and analysed for the objectives that name an analysis."""
    conditions: Conditions = field(default_factory=dict)
    """Conditions as really run, where they differ from the plan."""
    failed: bool = False
    note: str = ""


class Instrument(Component):
    """`supports` may hold "automatic" (it measures without a person), "simulated" (its results
    are not measurements) and "repeatable" (measuring again costs nothing and changes nothing).
    """

    kind = "instrument"
    supports: ClassVar[frozenset[str]] = frozenset({"automatic"})

    @abstractmethod
    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        """Yield each result as soon as it is known; it is saved before the next is asked for."""

    def truth(self, candidates: pd.DataFrame, bench: Bench) -> pd.DataFrame | None:
        """A column per objective for all candidates, if known. For metrics; never the planner."""
        return None
