"""Fits the steady-state wave that an S-shaped curve is, and measures what is left over."""

from dataclasses import dataclass

import numpy as np

from slgui.api import Floats
from slgui_plugins.voltammetry.trace import Trace

# How much of each fault alone ends a curve's claim to be S-shaped. The first four follow a logistic
# regression on grids that are not reported; benchmarks/oracles.py --tune gives values near them.
# The others hardly occur in simulated curves, and are set loosely for measured ones.
TOLERATED = {
    "The return sweep lags behind the outward one.": 0.026,
    "The two sweeps differ in shape, as when the substrate runs out.": 0.0095,
    "The wave has not levelled off by the end of the sweep.": 0.041,
    "The sweep begins on the wave, not before its foot.": 0.058,
    "The current does not follow one wave.": 0.05,
    "The charging current is large beside the wave.": 0.25,
    "The wave hardly stands out from the noise.": 0.15,
}


@dataclass(frozen=True, eq=False)
class Wave:
    current: Floats
    """The fitted wave, like the trace's currents."""
    faults: Floats
    """Each of TOLERATED, as a share of the wave's height or of its steepest slope."""


def fit_wave(trace: Trace) -> Wave:
    """The wave is 1/(1 + w·exp(-u) + (1-w)·exp(-u/2)): Nernstian, slow, or between the two.

    Its place, width, height and baseline are free, so any couple in any solvent fits.
    """
    from scipy.optimize import leastsq

    x = np.linspace(0, 1, len(trace.potential))
    mean, gap = (trace.outward + trace.back) / 2, (trace.outward - trace.back) / 2
    centred = mean - mean.mean()
    # Second differences of white noise have six times its variance; the median ignores the wave.
    bends = np.diff([mean] if trace.one_way else [mean, gap], 2)
    noise = float(np.median(np.abs(bends))) / 0.6745 / 6**0.5

    def solve(p: Floats) -> tuple[Floats, float, Floats]:
        half = np.exp(np.minimum((p[0] - x) * np.exp(min(p[1], 6.0)) / 2, 30))
        nernstian = (1 + np.tanh(p[2] / 2)) / 2
        shape = 1 / (1 + half * (nernstian * half + 1 - nernstian))
        column = shape - shape.sum() / len(x)
        height = column @ centred / (column @ column + 1e-12)
        return shape, height, centred - height * column

    def residuals(p: Floats) -> Floats:
        return np.append(solve(p)[2], (noise + 1e-3) * p[2] / 2)

    foot = mean[:4].mean()
    risen = ((mean - foot) / (mean.max() - foot + 1e-9)).clip(0, 1)
    start = [1 - risen.mean(), -np.log((risen * (1 - risen)).mean() + 0.003), 0.0]
    best = leastsq(residuals, start, xtol=1e-3, ftol=1e-3, maxfev=60, full_output=True)[0]
    shape, height, misfit = solve(best)
    # To first order, a wave that is not yet steady lags by its own slope.
    bell = 4 * shape * (1 - shape)
    bell -= bell.mean()
    lag = bell @ gap / (bell @ bell + 1e-9)
    slope = np.gradient(shape)
    height = abs(height) + 1e-9

    def beyond_noise(rest: Floats) -> float:
        # Both variances are estimates, so a small excess is no evidence.
        return max(rest.var() - noise**2 * (1 + 3 / len(x) ** 0.5), 0.0) ** 0.5 / height

    faults = (
        abs(lag) / height,
        beyond_noise(gap - lag * bell),
        (slope[-1] + 1e-12) / (slope.max() + 1e-12),
        shape[0],
        beyond_noise(misfit),
        abs(gap.mean()) / height,
        (noise + 1e-9) / height,
    )
    return Wave(mean - misfit, np.array(faults))
