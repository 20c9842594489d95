"""Instruments: whatever turns planned experiments into results."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, Protocol

from slgui.api.component import Component
from slgui.core.curve import Curve
from slgui.core.design import Design
from slgui.core.errors import Cancelled, InputError, SlguiError
from slgui.core.experiment import Conditions, Experiment, Result
from slgui.core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Bench",
    "DeviceError",
    "Exchange",
    "Instrument",
    "Measurement",
    "NotStarted",
    "setting_up",
]


class DeviceError(SlguiError):
    """The instrument cannot be reached, fell silent, made no sense or went beyond a limit."""


class NotStarted(DeviceError):
    """It went wrong before the sample was touched, so the experiments are simply planned again."""


@contextmanager
def setting_up() -> Iterator[None]:
    """Wrap the first part of `measure`, which leaves the sample as it is."""
    try:
        yield
    except Cancelled:
        raise
    except (SlguiError, OSError) as error:
        raise NotStarted(str(error)) from error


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
    """The chemistry failed, so the planner should avoid the region. Never a fault of the device."""
    note: str = ""
    lost: bool = False
    """The sample was lost, which teaches the planner nothing."""


class Exchange(Protocol):
    """The campaign's worklist formats, sheet import and curve readers, for work through files."""

    def worklist(self, batch: Sequence[Experiment], robot: str = "") -> dict[str, bytes]:
        """Files by name: those of the worklist format `robot`, if any, then experiments.csv."""

    def read(
        self, paths: Sequence[Path], batch: Sequence[Experiment]
    ) -> tuple[list[Measurement], dict[Path, str]]:
        """What these sheets and curve files hold for the batch, and why some were of no use."""

    def awaited(self, batch: Sequence[Experiment]) -> list[Experiment]:
        """Those that still lack an outcome; the user may have entered one meanwhile."""


class _NoCampaign:
    def _refuse(self, *arguments: object, **options: object) -> NoReturn:
        raise InputError("This instrument works through files, so it needs a campaign.")

    worklist = read = awaited = _refuse


@dataclass(frozen=True)
class Bench:
    """What an instrument may know of its campaign."""

    design: Design
    _: KW_ONLY
    table: pd.DataFrame | None = None
    """The measured table of a replay: a column per parameter and objective."""
    progress: Progress = field(default_factory=Progress)
    """Wait with its `sleep`, or call its `check` often, so that Stop works at once."""
    show: Callable[[Curve], None] = lambda curve: None
    """Call it with the curve so far, to have it drawn live."""
    say: Callable[[str], None] = lambda text: None
    """Call it to tell the user what the instrument is waiting for."""
    path: Path = Path("campaign.slgui")
    """The campaign file. Relative paths in settings start from its folder."""
    files: Exchange = field(default_factory=_NoCampaign)

    @property
    def folder(self) -> Path:
        """Where the instrument may keep files, beside the campaign. It may not exist yet."""
        return self.path.with_name(f"{self.path.stem} files")


class Instrument(Component):
    """`supports` may hold these words.

    "simulated": its results are not measurements. "repeatable": measuring again costs nothing and
    changes nothing. "one-at-a-time": it is handed single experiments, so that after a crash only
    one is in doubt. "manual": a person enters the results, and it is never run.

    Unless it is simulated or repeatable, the user allows it on each PC before it first runs.
    Making an instrument must touch nothing: that happens whenever a design is checked.
    """

    kind = "instrument"

    @abstractmethod
    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        """Yield each result as soon as it is known; it is saved before the next is asked for."""

    def check(self, batch: Sequence[Experiment], bench: Bench) -> None:
        """Raise `InputError` if the design or the batch breaks a limit. Sends nothing."""

    def by_hand(self, design: Design) -> list[str]:
        """The columns that it cannot set. The loop waits for a person whenever they change."""
        return []

    def test_connection(self, bench: Bench) -> str:
        """Say what answered, or raise `DeviceError`. Starts no experiment."""
        return f"{self.title} has no connection to test."

    def switch_off(self, bench: Bench) -> str:
        """Make the cell safe from any state, over a new connection, and say what was done.

        Called after Stop, an error or a crash. Raise `DeviceError` unless it is confirmed.
        """
        return ""

    def collect(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        """Like `measure` for a batch that an earlier run started, but starting nothing.

        If it is defined, the user may choose to go on waiting after a crash.
        """
        raise NotImplementedError

    def truth(self, candidates: pd.DataFrame, bench: Bench) -> pd.DataFrame | None:
        """A column per objective for all candidates, if known. For metrics; never the planner."""
        return None
