"""The nearest-neighbour model of active search (Garnett et al. 2012; Jiang et al. 2017)."""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np
from pydantic import Field

from slgui.api import Dataset, Fitting, Floats, Model, Posterior, Settings
from slgui_plugins.search.neighbourhood import Neighbourhood


class NeighbourSettings(Settings):
    neighbours: int = Field(50, ge=1, le=500)
    """How many of the nearest candidates have a say, once they are measured."""
    successes: float = Field(0.1, gt=0, title="Assumed successes")
    """Counted for every candidate before any result."""
    failures: float = Field(0.9, gt=0, title="Assumed failures")
    """Counted for every candidate before any result."""


class Vote(Posterior):
    """The chance of reaching a threshold is hits / weights, with the assumed counts in both."""

    def __init__(
        self,
        around: Neighbourhood,
        elsewhere: Callable[[Floats], Neighbourhood],
        data: Dataset,
        settings: NeighbourSettings,
    ) -> None:
        self.around, self._elsewhere, self._data, self._settings = around, elsewhere, data, settings
        self.candidates = around.candidates
        self._assumed: tuple[tuple[int, float], ...] = ()
        self._hits: dict[float, Floats] = {}
        self.weights, self.mean, self.sd = self._moments(around)

    def _moments(self, around: Neighbourhood) -> tuple[Floats, Floats, Floats]:
        data, prior = self._data, self._settings.successes + self._settings.failures
        weights = prior + around.tally(data.x, np.ones(len(data.y)))
        binary = data.grades == (0.0, 1.0)
        usual = self._settings.successes / prior if binary else data.y.mean()
        mean = (prior * usual + around.tally(data.x, data.y)) / weights
        variance = mean * (1 - mean) if binary else data.y.var()
        return weights, mean, np.sqrt(np.clip(variance, 0, None) / (1 + weights))

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        return self._moments(self._elsewhere(x))[1:]

    def hits(self, threshold: float) -> Floats:
        if threshold not in self._hits:
            hits = self.around.tally(self._data.x, (self._data.y >= threshold).astype(float))
            for index, value in self._assumed:
                near, weights = self.around.reach(self.candidates[index])
                hits[near] += weights * (value >= threshold)
            self._hits[threshold] = hits + self._settings.successes
        return self._hits[threshold]

    def chance(self, threshold: float) -> Floats:
        return self.hits(threshold) / self.weights

    def assume(self, index: int, value: float | None = None) -> Self:
        near, weights = self.around.reach(self.candidates[index])
        after = copy(self)
        after.sd = self.sd.copy()
        after.sd[near] *= np.sqrt((1 + self.weights[near]) / (1 + self.weights[near] + weights))
        if value is None:
            return after
        after.weights, after.mean = self.weights.copy(), self.mean.copy()
        after.weights[near] += weights
        after.mean[near] += (value - self.mean[near]) * weights / after.weights[near]
        after._assumed = (*self._assumed, (index, value))
        after._hits = {threshold: hits.copy() for threshold, hits in self._hits.items()}
        for threshold, hits in after._hits.items():
            hits[near] += weights * (value >= threshold)
        return after


class NearestNeighbours(Model):
    name = "nearest-neighbours"
    title = "Nearest neighbours"
    help = "The results among a candidate's nearest neighbours vote on it; nearer ones count more."
    settings: NeighbourSettings
    _around: Neighbourhood | None = None

    def fit(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior:
        from scipy.spatial import KDTree

        def around(x: Floats) -> Neighbourhood:
            # The nearest candidate to a candidate is itself.
            rank = min(self.settings.neighbours + 1, len(candidates))
            return Neighbourhood(x, KDTree(candidates).query(x, [rank])[0][:, 0])

        if self._around is None or self._around.candidates is not candidates:
            self._around = around(candidates)
        return Vote(self._around, around, data, self.settings)
