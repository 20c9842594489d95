"""Least squares of a mechanism against measured voltammograms, with confidence intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from slgui.api import Curve, Floats, Mechanism, Progress, Quantity, Simulator, SolverError, Sweep
from slgui.core.errors import InputError
from slgui.core.parameters import tidy

MOST_SWEEPS = 6
SCREENED = 192
"""Random guesses that are tried, so that a poor first guess does no harm."""
POLISHED = 3
_SETTLING = 0.01
"""V at the start that are left out: a real cell is still charging, and a simulated one is not."""
_SOLVER_ERROR = 2e-4
"""As a share of the largest current. No interval is narrower than this allows."""
_NUISANCES = {"capacitance", "resistance"}
_LINEAR_UNITS = {"E0": 0.05, "alpha": 0.25, "temperature": 100.0}
"""The change that moves a curve about as much as a factor of e in a rate constant."""


@dataclass(frozen=True, eq=False)
class Measured:
    """A curve, the mechanism as it was for it, and the volts swept at each of its points."""

    curve: Curve
    mechanism: Mechanism
    swept: Floats

    @classmethod
    def of(cls, curve: Curve, mechanism: Mechanism, own: Mapping[str, float]) -> Self:
        """`curve` has anodic current positive; `own` holds quantities that differ for it."""
        rate = own.get("scan_rate") or curve.scan_rate
        if curve.technique not in ("CV", "LSV") or len(curve.potential) < 20:
            raise InputError(f"{curve.name}: only a CV or LSV of 20 points or more can be fitted.")
        if not rate:
            raise InputError(f"{curve.name}: the file does not give the scan rate. Enter it.")
        if not np.ptp(curve.current):
            raise InputError(
                f"{curve.name}: the current never changes, so there is nothing to fit."
            )
        legs, potential = curve.sweeps[:MOST_SWEEPS], curve.potential
        way = np.sign(potential[legs[0]][-1] - potential[0]) * (-1) ** np.arange(len(legs))
        # A last turn too slight to count as a sweep is left out.
        end = legs[-1].start + int(np.argmax(way[-1] * potential[legs[-1]])) + 1
        legs = (*legs[:-1], slice(legs[-1].start, end))
        step = np.ptp(potential[legs[0]]) / (legs[0].stop - 1)
        # From its neighbours, since the vertex itself may fall between two points.
        turns = [potential[leg.start - 1 : leg.start + 2 : 2].mean() for leg in legs[1:]]
        turns = [*(turns + step * way[:-1]), potential[legs[-1]][-1]]
        fields = {"start": potential[0], "vertex": turns[0], "scan_rate": rate}
        if len(legs) > 1:
            short = len(legs) == 3 and (turns[2] - potential[0]) * way[2] < 2 * step
            fields |= {"second_vertex": turns[1], "cycles": (len(legs) + 1 - short) // 2}
        sweep = Sweep.parse(fields, curve.name)
        corners, applied = sweep.corners()
        swept = np.empty(legs[-1].stop)
        for leg, sign, corner, begin in zip(legs, way, corners, applied, strict=False):
            swept[leg] = corner + sign * (potential[leg] - begin)
        strayed = np.abs(np.diff(swept)).max() > 0.02 + 4 * np.abs(np.diff(potential)).max()
        if strayed or swept[-1] > sweep.length + 0.02 + 2 * step:
            raise InputError(f"{curve.name}: its cycles turn at different potentials. Fit one.")
        kept = np.flatnonzero(swept > min(_SETTLING, 0.02 * corners[1]))
        swept = np.maximum.accumulate(swept[kept])
        return cls(curve.take(kept), mechanism.with_values(own).replace(sweep=sweep), swept)


@dataclass(frozen=True)
class Estimate:
    quantity: Quantity
    """With the fitted value."""
    low: float
    high: float
    """The 95% confidence interval, within the range met in practice."""
    determined: bool
    """False if the curves leave it open, or tell only a bound."""


@dataclass(frozen=True, eq=False)
class Fit:
    mechanism: Mechanism
    estimates: tuple[Estimate, ...]
    curves: tuple[Curve, ...]
    """The simulated curves, at the measured points."""
    misfit: float
    """The root mean square residual, as a share of each curve's largest current."""
    notes: tuple[str, ...]


class _Search:
    """The free quantities as coordinates in which a unit step matters about equally."""

    def __init__(
        self, solver: Simulator, free: list[Quantity], data: Sequence[Measured], progress: Progress
    ) -> None:
        self.solver, self.free, self.data, self.progress = solver, free, data, progress
        self.log = np.array([q.scale == "log" for q in free])
        self.unit = np.array([_LINEAR_UNITS.get(q.field, 1.0) for q in free])
        given = np.array([q.value or (100 * q.low if q.scale == "log" else 0.0) for q in free])
        self.start = self._coordinates(given)
        self.low = self._coordinates(np.minimum(given, [q.low for q in free]))
        self.high = self._coordinates(np.maximum(given, [q.high for q in free]))

    def _coordinates(self, values: Floats) -> Floats:
        return np.where(self.log, np.log(np.where(self.log, values, 1)), values / self.unit)

    def values(self, x: Floats) -> Floats:
        return np.where(self.log, np.exp(np.where(self.log, x, 0)), x * self.unit)

    def residuals(self, x: Floats) -> Floats:
        """(n, points) for n rows of coordinates. Each curve may have a constant offset."""
        parts = []
        for one in self.data:
            changes = {
                member: column
                for quantity, column in zip(self.free, self.values(x).T, strict=True)
                for member in one.mechanism.members(quantity.name)
            }
            currents = self.solver.currents(one.mechanism, one.swept, changes, self.progress)
            gaps = (currents - one.curve.current) / np.abs(one.curve.current).max()
            parts.append(gaps - gaps.mean(axis=1, keepdims=True))
        return np.hstack(parts)

    def slopes(self, x: Floats) -> Floats:
        """(points, free), by central differences, all in the lanes of one solve."""
        steps = 0.02 * np.eye(len(x))
        above, below = np.split(self.residuals(np.vstack([x + steps, x - steps])), 2)
        return (above - below).T / 0.04

    def guesses(self, rng: np.random.Generator) -> Floats:
        """The best of many: potentials anywhere in the window, the rest near the given values."""
        reach = [7.0 if q.field in ("k0", "kf", "kb", "resistance") else 1.0 for q in self.free]
        x = self.start + reach * rng.uniform(-1, 1, (SCREENED, len(reach)))
        window = np.concatenate([one.curve.potential for one in self.data])
        for column in (i for i, q in enumerate(self.free) if q.field == "E0"):
            x[:, column] = rng.uniform(window.min(), window.max(), SCREENED) / self.unit[column]
        x, costs = x.clip(self.low, self.high), np.full(SCREENED, np.inf)
        for rows in np.split(np.arange(SCREENED), SCREENED // 16):
            try:
                costs[rows] = np.square(self.residuals(x[rows])).sum(axis=1)
            except SolverError:
                continue  # A wild guess may have no solution; the given values must have one.
        return x[np.argsort(costs)[: min(POLISHED, int(np.isfinite(costs).sum()))]]


def fit(
    solver: Simulator,
    mechanism: Mechanism,
    free: Sequence[str],
    data: Sequence[Measured],
    rng: np.random.Generator,
    progress: Progress,
) -> Fit:
    from scipy.optimize import least_squares

    search = _Search(solver, [mechanism.quantity(name) for name in free], data, progress.quiet())
    progress.report(0, POLISHED + 2, "Fitting")
    results = []
    for done, start in enumerate([search.start, *search.guesses(rng)], 1):
        progress.report(done, POLISHED + 2, "Fitting")
        try:
            results.append(
                least_squares(
                    lambda x: search.residuals(x[None])[0],
                    start,
                    search.slopes,
                    (search.low - 1e-9, search.high + 1e-9),
                    ftol=1e-5,
                    xtol=1e-6,
                    max_nfev=60,
                )
            )
        except SolverError:
            if done == 1:
                raise
    # Where the curves cannot tell two answers apart, the one from the user's own values stands.
    best = min(results, key=lambda r: r.cost * (1 if r is results[0] else 1 + 2 / len(r.fun)))
    parts = np.split(best.fun, np.cumsum([len(one.swept) for one in data])[:-1])
    estimates = _estimates(search, best.x, best.jac, _variances(parts, len(free)))
    curves = tuple(
        replace(
            one.curve,
            current=one.curve.current + part * np.abs(one.curve.current).max(),
            name=f"Fit to {one.curve.name} (simulated)",
            simulated=True,
        )
        for one, part in zip(data, parts, strict=True)
    )
    misfit = float(np.sqrt(np.mean(best.fun**2)))
    noise = np.sqrt(np.mean(np.diff(best.fun) ** 2) / 2)
    notes = []
    if misfit > max(2 * noise, 0.01):
        notes.append(
            "The misfit is more than noise explains. Free other quantities, or try another "
            "mechanism, before you rely on these values."
        )
    if any(abs(part[0]) > max(0.3, 5 * noise) for part in parts):
        notes.append(
            "The simulated solution reacts as soon as the sweep starts. If yours holds the other "
            "form of the couple, give the concentration to that one."
        )
    if not best.success:
        notes.append("The fit had not settled when it stopped. Fit again from these values.")
    # A capacitance or resistance too small to show needs no further curves.
    slight = {e.quantity.name for e in estimates if e.high < e.quantity.high} & _NUISANCES
    if loose := [
        e.quantity.label for e in estimates if not (e.determined or e.quantity.name in slight)
    ]:
        notes.append(
            f"These curves do not determine {', '.join(loose)}. Fix what you know, or add curves "
            "at other scan rates."
        )
    values = {e.quantity.name: e.quantity.value for e in estimates}
    return Fit(mechanism.with_values(values), estimates, curves, misfit, tuple(notes))


def _variances(parts: Sequence[Floats], free: int) -> Floats:
    """Of each point. A curve has its own noise, and counts less where residuals run together."""
    variances, total = [], sum(map(len, parts))
    for part in parts:
        together = np.clip(part[1:] @ part[:-1] / (part @ part + 1e-300), 0, 1 - 1e-9)
        run = min((1 + together) / (1 - together), len(part) / 4)
        variance = part.var() * run * total / max(1, total - free)
        variances.append(np.full(len(part), variance + _SOLVER_ERROR**2 * len(part) / 4))
    return np.concatenate(variances)


def _estimates(
    search: _Search, x: Floats, slopes: Floats, variance: Floats
) -> tuple[Estimate, ...]:
    """By the sandwich formula, whose ridge keeps what no curve determines finite but very wide."""
    ridge = variance.mean() / 100**2 * np.eye(len(x))
    inverse = np.linalg.inv(slopes.T @ slopes + ridge)
    covariance = inverse @ ((slopes.T * variance) @ slopes + variance.mean() * ridge) @ inverse
    sd = np.sqrt(covariance.diagonal())
    low, high = x - 1.96 * sd, x + 1.96 * sd
    for column in np.flatnonzero(sd > 0.15):
        # So wide an interval is lopsided, and often open on one side.
        low[column], high[column] = _profile(search, x, slopes, variance, int(column))
    determined = (sd < 1) & (low > search.low) & (high < search.high)
    columns = [search.values(c.clip(search.low, search.high)) for c in (x, low, high)]
    return tuple(
        Estimate(replace(quantity, value=value), least, most, bool(known))
        for quantity, value, least, most, known in zip(
            search.free, *tidy(np.array(columns)).tolist(), determined, strict=True
        )
    )


def _profile(
    search: _Search, x: Floats, slopes: Floats, variance: Floats, column: int
) -> tuple[float, float]:
    """How far one coordinate can go either way before the fit is plainly worse.

    The others follow to first order. If that takes them far, the walk cannot be trusted, and
    the interval is left open on that side.
    """
    weight = 1 / np.sqrt(variance)
    others = np.delete(slopes, column, axis=1) * weight[:, None]
    follow = np.linalg.solve(others.T @ others + np.eye(len(x) - 1) / 100, others.T)
    limits = []
    for side in (-1, 1):
        walk = np.tile(x, (24, 1))
        walk[1:, column] += side * np.geomspace(0.1, 30, 23)
        try:
            gaps = search.residuals(walk.clip(search.low, search.high)) * weight
        except SolverError:
            gaps = np.zeros((len(walk), len(weight)))
        moves = gaps @ follow.T
        costs = np.square(gaps - moves @ others.T).sum(axis=1)
        worse = np.flatnonzero(costs > costs[0] + 3.84)
        trusted = len(worse) and np.abs(moves[worse[0]] - moves[0]).max(initial=0) < 0.5
        limits.append(walk[worse[0], column] if trusted else side * np.inf)
    return limits[0], limits[1]
