"""A measured or simulated electrochemical curve."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from slgui.core.value import Floats, Ints


@dataclass(frozen=True, eq=False)
class Curve:
    time: Floats
    """s, shape (n,). NaN where the file gives no way to know it."""
    potential: Floats
    """V."""
    current: Floats
    """A, with the sign as stored."""
    cycle: Ints
    """From 1."""
    name: str = ""
    technique: str = ""
    scan_rate: float | None = None
    """V/s."""
    simulated: bool = False
    notes: tuple[str, ...] = ()
    """What the user should know, such as that the run was aborted."""
    metadata: Mapping[str, str] = field(default_factory=dict)
