"""What the inspector lists, and how its numbers are written."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from slgui.app.voltammetry.curve_analysis import Recipe
from slgui.core.curve import Curve

_PREFIXES = ("", "m", "µ", "n", "p")
_TITLES = {"r_squared": "R²", "half_wave_potential": "E½", "peak_separation": "ΔEp"}


@dataclass(frozen=True)
class Entry:
    """A file's curve, or an experiment's curves."""

    key: Hashable
    name: str
    load: Callable[[], Sequence[Curve]] = tuple
    """The raw curves. Called in the background."""
    cells: Mapping[str, object] = field(default_factory=dict)
    """Further columns of the list."""
    warning: str = ""
    empty: bool = False
    adapt: Callable[[Recipe], Recipe] = lambda recipe: recipe
    """Fills in what is known of this entry alone, such as its pH."""


def prefix_for(size: float) -> tuple[str, float]:
    """The SI prefix that suits a value, and what to multiply the value by."""
    steps = int(np.clip(np.ceil(-np.log10(size) / 3), 0, 4)) if size > 0 else 0
    return _PREFIXES[steps], 1000.0**steps


def quantity_text(value: float, unit: str, bound: str = "") -> str:
    if unit in ("A", "F"):
        prefix, factor = prefix_for(abs(value))
        value, unit = value * factor, prefix + unit
    digits = f"{value:z.4f}" if unit == "V" else f"{value:.4g}"
    return f"{bound} {digits} {unit.replace('^2', '²')}".strip()


def title_of(output: str) -> str:
    return _TITLES.get(output) or output.replace("_", " ").capitalize()
