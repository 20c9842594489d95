"""Fitting a mechanism to measured voltammograms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from slgui.api import Curve, Mechanism, Progress, Simulator
from slgui.api.component import blaming
from slgui.app.voltammetry.simulation import (
    DEFAULT_SIMULATOR,
    MechanismSource,
    read_mechanism,
    simulate_cv,
)
from slgui.core.corrections import Corrections
from slgui.core.errors import InputError
from slgui.engine.mechanism_fit import MOST_SWEEPS, Estimate, Fit, Measured, fit
from slgui.plugin_host.registry import registry

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Estimate", "Fit"]

MOST_CURVES = 100


def usually_free(mechanism: Mechanism) -> list[str]:
    """The potentials and rate constants."""
    return [q.name for q in mechanism.quantities.values() if q.field in ("E0", "k0", "kf", "kb")]


def in_cell(mechanism: Mechanism, curves: Sequence[Curve], resistance: float) -> Mechanism:
    """With the area that the curves were given, and a resistance that was not taken off them.

    A resistance also bends the sweep itself, so it is simulated rather than corrected for.
    """
    known = {"area": curves[0].area, "resistance": resistance}
    return mechanism.with_values({name: value for name, value in known.items() if value})


def notes_of(curves: Sequence[Curve]) -> list[str]:
    """Each note once, with the curves that it is about unless it is about all."""
    names: dict[str, list[str]] = {}
    for curve in curves:
        for note in curve.notes:
            names.setdefault(note, []).append(curve.name)
    return [
        note if len(own) == len(curves) else f"{', '.join(own)}: {note}"
        for note, own in names.items()
    ]


def simulated_like(curve: Curve, mechanism: Mechanism, own: Mapping[str, float]) -> Curve:
    """The mechanism's voltammogram for the sweep of a measured curve."""
    as_measured = Measured.of(curve, mechanism, own).mechanism
    return simulate_cv(as_measured, 700 * as_measured.sweep.cycles)


def fit_mechanism(
    mechanism: MechanismSource,
    curves: Curve | Sequence[Curve],
    free: Sequence[str] | None = None,
    each: Sequence[Mapping[str, float]] | None = None,
    corrections: Corrections | Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Find the `free` quantities that all the curves share, starting from the mechanism's values.

    Each curve brings its own sweep and scan rate. `each` holds, for each curve, other quantities
    that differ, such as `{"concentration.A": 5}`.
    """
    mechanism = read_mechanism(mechanism)
    curves = [curves] if isinstance(curves, Curve) else curves
    free = usually_free(mechanism) if free is None else list(dict.fromkeys(free))
    each = [{}] * len(curves) if each is None else each
    if not 1 <= len(curves) <= MOST_CURVES:
        raise InputError(f"Choose from 1 to {MOST_CURVES} measured curves to fit.")
    if len(each) != len(curves):
        raise InputError(f"There are {len(curves)} curves, but values for {len(each)}.")
    if not free:
        raise InputError("Choose at least one quantity to fit.")
    members = [member for name in free for member in mechanism.members(name)]
    given = {"scan_rate", *(m for own in each for name in own for m in mechanism.members(name))}
    if twice := [name for name in members if name in given or members.count(name) > 1]:
        raise InputError(f"'{twice[0]}' cannot be fitted: it already has its value for each curve.")
    corrections = Corrections.parse(dict(corrections or {}), "The corrections")
    corrected = [corrections.replace(resistance=0).apply(curve) for curve in curves]
    mechanism = in_cell(mechanism, corrected, corrections.resistance)
    data = [Measured.of(c, mechanism, own) for c, own in zip(corrected, each, strict=True)]
    solver = registry().make(Simulator, DEFAULT_SIMULATOR)
    with blaming(solver):
        found = fit(solver, mechanism, free, data, np.random.default_rng(0), progress or Progress())
    notes = notes_of(corrected)
    if any(len(curve.sweeps) > MOST_SWEEPS for curve in curves):
        notes.append(f"Only the first {MOST_SWEEPS // 2} cycles of a curve were fitted.")
    return replace(found, notes=(*found.notes, *notes))


def estimates_table(found: Fit) -> pd.DataFrame:
    """`quantity`, `value`, the 95% interval from `low` to `high`, `unit` and `determined`."""
    import pandas as pd

    rows = [
        (e.quantity.name, e.quantity.value, e.low, e.high, e.quantity.unit, int(e.determined))
        for e in found.estimates
    ]
    return pd.DataFrame(rows, columns=["quantity", "value", "low", "high", "unit", "determined"])
