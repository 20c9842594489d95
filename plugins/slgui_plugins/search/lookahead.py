"""The expected sum of the best chances after one more result, for a vote of neighbours.

For any level t, the sum of the b largest chances is at most b·t + Σ max(p - t, 0), with equality
at the b-th largest. That bounds every candidate's score in one pass over the graph, and only
those whose bound beats the best so far are worked out in full.
"""

from typing import Any

import numpy as np
from numba import njit

from slgui.api import Floats, Mask


def scores(graph: Any, hits: Floats, weights: Floats, free: Mask, horizon: int) -> tuple[Any, Any]:
    """Each candidate's bound, and a function that gives one candidate's score."""
    starts, near, strength = graph
    hits = hits * free
    chance = hits / weights
    count = min(horizon + int(np.diff(starts).max()) + 1, len(chance))
    leaders = np.argpartition(-chance, count - 1)[:count]
    best = chance[leaders]
    level = np.partition(best, count - horizon)[count - horizon]
    base = horizon * level + (best - level).clip(0).sum()
    bounds = _gains(starts, near, strength, hits, weights, chance, level) + base

    def exact(index: int) -> float:
        links = slice(starts[index], starts[index + 1])
        changed, weight = near[links], strength[links]
        weight, changed = weight[free[changed]], changed[free[changed]]
        others = chance.copy()
        others[changed] = others[index] = 0
        rest, total = others[leaders], weights[changed] + weight
        hit, miss = (
            np.partition(np.r_[rest, (hits[changed] + label * weight) / total], -horizon)[-horizon:]
            for label in (1, 0)
        )
        return chance[index] * (1 + hit.sum()) + (1 - chance[index]) * miss.sum()

    return bounds, exact


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _gains(
    starts: Any, near: Any, strength: Any, hits: Any, weights: Any, chance: Any, level: float
) -> Any:
    gains = np.zeros(len(chance))
    for i in range(len(chance)):
        p = chance[i]
        if p == 0:
            continue
        gain = p - max(p - level, 0.0)
        for link in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            j, weight = near[link], strength[link]
            share = (hits[j] > 0) / (weights[j] + weight)
            gain += p * max((hits[j] + weight) * share - level, 0.0)
            gain += (1 - p) * max(hits[j] * share - level, 0.0) - max(chance[j] - level, 0.0)
        gains[i] = gain
    return gains
