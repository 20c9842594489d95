"""The default acquisition: what a result is worth itself, plus what it teaches about others."""

import numpy as np

from slgui.api import Acquisition, Floats, Ints, Posterior, Situation

# These were chosen by back-tests on some tables and confirmed on others: see docs/planner.md.
# A pair holds the value at the start and once a campaign has SETTLED results.
SETTLED = 50
SHORTLIST = 64
HOPE = (2.3, 1.1)
"""Standard deviations added to the prediction to draw up the shortlist."""
DARING = (0.9, 1.1)
"""Standard deviations added to the prediction within the shortlist."""
CURIOSITY = (3.2, 1.8)
"""The weight of what a result teaches about the rest of the shortlist."""
FOCUS = 1.1
"""How much more the head of the shortlist counts than its tail."""
ENDGAME = 20
"""To find many, exploring fades out over this many last experiments of a budget."""
SURVEYED = 192
OPENING_CHOICES = 64


class AutoAcquisition(Acquisition):
    name = "auto"
    title = "Automatic"
    help = "The rule that served your goal best in our tests."

    def score(self, posterior: Posterior, situation: Situation) -> Floats:
        if situation.aim == "map":
            return _map(posterior, situation)
        if situation.data.threshold is not None:
            return posterior.chance(situation.data.threshold)
        return _search(posterior.tempered(), situation)

    def opening(self, situation: Situation) -> Floats:
        """Of a few random candidates, the one least like all that were tried."""
        luck = situation.rng.random(len(situation.candidates))
        tried = np.vstack([situation.data.x, situation.candidates[situation.pending]])
        if not len(tried):
            return luck
        rows = _leading(luck, situation, OPENING_CHOICES)
        # In units of each column's spread, repeating one of many levels costs the most.
        spread = situation.candidates[:: 1 + len(luck) // 2000].std(axis=0)
        weight = 1 / np.where(spread > 1e-9, spread, np.inf)
        x, tried = situation.candidates[rows] * weight, tried * weight
        distance = (x**2).sum(axis=1)[:, None] - 2 * x @ tried.T + (tried**2).sum(axis=1)
        likeness = np.exp(-2 * distance / len(spread)).sum(axis=1)
        return _promote(luck, rows, -likeness)


def _search(belief: Posterior, situation: Situation) -> Floats:
    settled = min(1, len(situation.data.y) / SETTLED)
    hope, daring, curiosity = (a + settled * (b - a) for a, b in (HOPE, DARING, CURIOSITY))
    if situation.aim == "many" and situation.remaining is not None:
        later = situation.remaining - (situation.batch_size - situation.position)
        fade = min(1, later / ENDGAME)
        hope, daring, curiosity = hope * (1 + fade) / 2, daring * fade, curiosity * fade
    bound = belief.mean + hope * belief.sd
    rows = _leading(bound, situation, SHORTLIST)
    sd = belief.sd[rows]
    if (shifts := _shifts(belief, rows)) is None:
        return belief.mean + (daring + curiosity / 3) * belief.sd
    weights = np.exp(FOCUS * (bound[rows] - bound[rows].max()) / (sd.sum() / len(sd)))
    lesson = 1.3 * shifts @ (weights / weights.sum())
    return _promote(bound, rows, belief.mean[rows] + daring * sd + curiosity * lesson)


def _map(belief: Posterior, situation: Situation) -> Floats:
    """The drop in variance over a random sample of the space (Cohn, Ghahramani and Jordan 1996).

    The largest uncertainty alone leads to the corners, which say little about the rest.
    """
    luck = situation.rng.random(len(belief.sd))
    rows = _leading(luck, situation, SURVEYED)
    doubt = np.ones(len(luck))
    if situation.data.threshold is not None:
        chance = belief.chance(situation.data.threshold)
        doubt = chance * (1 - chance)
    if (shifts := _shifts(belief, rows)) is None:
        return doubt * belief.sd
    # A candidate stands for itself alone, and each of the others for many.
    np.fill_diagonal(shifts, shifts.diagonal() * (len(rows) / situation.available.sum()) ** 0.5)
    drop = shifts**2 @ doubt[rows]
    return _promote(luck, rows, drop / (drop.max() or 1.0))


def _shifts(belief: Posterior, rows: Ints) -> Floats | None:
    """(k, k) how far the prediction for j moves if i is measured one sd above its own."""
    spread = np.hypot(belief.sd[rows], belief.noise)
    covariance = belief.covariance(rows) if belief.sd[rows].min() > 0 else None
    return None if covariance is None else covariance / spread[:, None]


def _leading(scores: Floats, situation: Situation, count: int) -> Ints:
    rows = np.flatnonzero(situation.available)
    return rows if len(rows) <= count else rows[np.argpartition(scores[rows], -count)[-count:]]


def _promote(scores: Floats, rows: Ints, values: Floats) -> Floats:
    """`scores`, with `rows` above all others and in the order of `values`."""
    scores[rows] = scores.max() + (values - values.min())
    return scores
