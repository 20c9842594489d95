"""Which results vote on which candidates, and with what weight."""

from functools import cached_property

import numpy as np

from slgui.api import Floats, Ints

_NEAREST = 0.05
"""A result nearer than this share of the radius weighs no more than one at this distance."""


class Neighbourhood:
    """A result votes on each candidate within whose radius it lies, by radius / distance."""

    def __init__(self, candidates: Floats, radii: Floats) -> None:
        self.candidates = candidates
        # Candidates that tie for the last place, as many do on a grid, are all neighbours.
        self.radii = radii.clip(1e-3) * (1 + 1e-6)
        self._lengths = np.square(candidates).sum(axis=1)
        self._slack = self.radii**2 - self._lengths
        self._columns = np.ascontiguousarray(-2 * candidates.T)
        self._voters = np.empty((0, candidates.shape[1]))
        self._votes = np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)

    def reach(self, point: Floats) -> tuple[Ints, Floats]:
        """The candidates on which a result at `point` votes, and its weight for each."""
        partial = point @ self._columns + point @ point
        near = np.flatnonzero(partial <= self._slack)
        distance = np.sqrt((partial[near] + self._lengths[near]).clip(0))
        return near, 1 / np.maximum(distance / self.radii[near], _NEAREST)

    def votes(self, x: Floats) -> tuple[Ints, Ints, Floats]:
        """Each vote's row of `x`, candidate and weight. Rows seen in the last call cost nothing."""
        known = len(self._voters) if np.array_equal(self._voters, x[: len(self._voters)]) else 0
        if known == len(x) == len(self._voters):
            return self._votes
        parts = [self._votes if known else tuple(column[:0] for column in self._votes)]
        for row in range(known, len(x)):
            near, weights = self.reach(x[row])
            parts.append((np.full(len(near), row), near, weights))
        rows, near, weights = map(np.concatenate, zip(*parts, strict=True))
        self._voters, self._votes = x.copy(), (rows, near, weights)
        return self._votes

    def tally(self, x: Floats, values: Floats) -> Floats:
        """(m,) the weighted sum of the values of the results at `x`."""
        rows, near, weights = self.votes(x)
        return np.bincount(near, weights * values[rows], len(self.candidates)).astype(float)

    @cached_property
    def graph(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`reach` for every candidate, without itself: where each row starts, and the two lists."""
        rows = [self.reach(point) for point in self.candidates]
        rows = [(near[near != i], weights[near != i]) for i, (near, weights) in enumerate(rows)]
        near, weights = map(np.concatenate, zip(*rows, strict=True))
        return np.cumsum([0, *(len(row[0]) for row in rows)]), near.astype(np.uint32), weights
