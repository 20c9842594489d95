"""Enhancement and acceleration factors, and the bands around a mean curve."""

import numpy as np

from slgui.core.value import Floats


def enhancement(alm: Floats, baseline: Floats) -> Floats:
    """An ALM over its baseline at the same step; NaN where the baseline is zero."""
    return alm / np.where(baseline > 0, baseline, np.nan)


def first_reaches(curve: Floats, levels: Floats) -> Floats:
    """The step, from 1, at which `curve` first reaches each level; NaN if it never does."""
    record = np.maximum.accumulate(np.nan_to_num(curve, nan=-np.inf))
    index = np.searchsorted(record, levels - 1e-12)
    return np.where(index < len(curve), index + 1.0, np.nan)


def acceleration(alm: Floats, random_needs: Floats) -> Floats:
    """For the value of `alm` at each step: the experiments that random choice needs to reach it,
    over those that the strategy needed. NaN while there is nothing to have reached.
    """
    return np.where(alm > 0, random_needs / first_reaches(alm, alm), np.nan)


def bands(runs: Floats, rng: np.random.Generator) -> Floats:
    """(3, n) the 6th, 50th and 94th percentile of the means of sets of runs; `runs` is (r, n).

    The runs are split at random into five sets, ten times over.
    """
    splits = (np.array_split(rng.permutation(len(runs)), min(5, len(runs))) for _ in range(10))
    means = np.array([runs[members].mean(axis=0) for split in splits for members in split])
    return np.percentile(means, [6, 50, 94], axis=0)
