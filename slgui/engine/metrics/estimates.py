"""The ALMs of one campaign: exact if the truth is known, else over what the model finds plausible.

A world is a value for each of the m candidates. The truth is one; a posterior gives many.
"""

from dataclasses import dataclass

import numpy as np

from slgui.api import Posterior
from slgui.core.value import Floats, Ints
from slgui.engine.metrics import alms, curves
from slgui.engine.metrics.curves import AlmName, Course

WORLDS = 200
DOUBT = 0.2
"""A posterior takes its own spread and level as known. Each world gets both wrong by so much."""
NOISE_DOUBT = -0.15, 0.5
"""The mean and spread of the logarithm of its noise's factor. Few results say little of noise."""
FULL_DOUBT = 0.3
"""The spread of the logarithm of E_full, which is found in one world alone."""
PLAIN = 5
"""So many worlds come first that are not doubted, for work too slow to do in all."""
RECENT = 10
"""One pick says little, so decision efficiency is the mean of the last so many."""


@dataclass(frozen=True, eq=False)
class Tally:
    """What n different experiments have found among m candidates."""

    alms: dict[AlmName, Course]
    found: Floats
    """(3, n) how many of the top: the 5th, 50th and 95th percentile over the worlds."""
    top: int
    """How many candidates are top."""
    chance: Floats
    """(m,) the probability that a candidate is top."""


def plausible_worlds(
    posterior: Posterior, sign: float, picks: Ints, seen: Floats, rng: np.random.Generator
) -> Floats:
    """(WORLDS, m) what measuring every candidate might give, with `seen` at `picks`.

    They are drawn on the tempered scale, or else the scatter of the worst results would be
    expected among the best too, and would put strangers into the top.
    """
    belief = posterior.tempered()
    worlds = belief.sample(rng, WORLDS) - belief.mean
    noise = belief.noise * rng.lognormal(*NOISE_DOUBT, (WORLDS, 1))
    noise[:PLAIN] = belief.noise
    worlds += noise * rng.standard_normal(worlds.shape)
    stretch, shift = DOUBT * rng.standard_normal((2, WORLDS, 1))
    stretch[:PLAIN] = shift[:PLAIN] = 0
    worlds = sign * posterior.untempered(belief.mean + np.exp(stretch) * worlds + shift * belief.sd)
    worlds[:, picks] = seen
    return worlds


def tally(merits: Floats, picks: Ints, share: float, threshold: float | None = None) -> Tally:
    """`merits` is (worlds, m), NaN for a failure. With a `threshold`, the successes are top."""
    merits = np.nan_to_num(merits, nan=np.nanmin(merits) - 1)
    if threshold is None:
        tops = np.array([alms.top_set(world, share) for world in merits])
    else:
        tops = merits >= threshold
    sizes, size = tops.sum(axis=1).clip(1), merits.shape[1]
    top, found = int(np.median(sizes)), np.cumsum(tops[:, picks], axis=1)
    decisions = alms.decision_efficiency(np.sort(merits), merits[0, picks])
    band = summary(found > 0)[1]
    hit = band[1] = (found > 0).mean(axis=0)
    courses: dict[AlmName, Course] = {
        "decision_efficiency": curves.decision_course(*summary(_recent_mean(decisions))),
        # One campaign's first find is set against the median of random choice, not its worst case.
        "any": curves.any_course(hit, band, size, top, enough=0.5),
        "all": curves.all_course(*summary(found / sizes[:, None]), size),
    }
    return Tally(courses, summary(found)[1], top, tops.mean(axis=0))


def summary(worlds: np.ndarray) -> tuple[Floats, Floats]:
    """The median of (worlds, n) values, and their 5th, 50th and 95th percentile."""
    band = np.percentile(worlds.astype(float), [5, 50, 95], axis=0, method="nearest")
    return band[1], band


def _recent_mean(values: Floats) -> Floats:
    totals = np.cumsum(values, axis=1)
    totals[:, RECENT:] = totals[:, RECENT:] - totals[:, :-RECENT]
    return totals / np.arange(1, values.shape[1] + 1).clip(None, RECENT)
