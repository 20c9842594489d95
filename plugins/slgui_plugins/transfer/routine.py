"""The laboratory routine of Shekar et al., as one acquisition that knows which stage it is in."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from slgui.api import Acquisition, Dataset, Floats, Posterior, Settings, Situation, verdict


class RoutineSettings(Settings):
    jump_start: int = Field(10, ge=0, le=1000, title="Jump start")
    """How many random experiments come first."""
    queries: int = Field(10, ge=0, le=1000, title="Queries")
    """How many then follow, one at a time, where the model is least sure."""
    picks: int = Field(9, ge=1, le=1000, title="Final picks")
    """How many of its likeliest successes the model names in the end."""
    spacing: float = Field(0.04, ge=0, le=1, title="Least spacing")
    """As a share of the ranges, how far apart the final picks must be to count as different."""


class Routine(Acquisition):
    name = "routine"
    title = "Laboratory routine"
    help = "A random jump start, then queries where the model is unsure, then its best bets."
    supports: ClassVar[frozenset[str]] = frozenset({"many"})
    settings: RoutineSettings

    def ready(self, data: Dataset) -> bool:
        return len(data.y) >= self.settings.jump_start and super().ready(data)

    def opening(self, situation: Situation) -> Floats:
        if len(situation.data.y) < self.settings.jump_start:
            return situation.rng.random(len(situation.candidates))
        return super().opening(situation)

    def _querying(self, situation: Situation) -> bool:
        return len(situation.data.y) < self.settings.jump_start + self.settings.queries

    def score(self, posterior: Posterior, situation: Situation) -> Floats:
        data, candidates = situation.data, situation.candidates
        if self._querying(situation):
            if data.threshold is None:
                return posterior.sd
            return -np.abs(verdict(posterior, data, situation.available) - 0.5)
        promise = posterior.mean if data.threshold is None else posterior.chance(data.threshold)
        taken = np.zeros(len(candidates), bool)
        for row in candidates[situation.pending]:
            taken |= np.square(candidates - row).sum(axis=1) < self.settings.spacing**2
        return promise - taken * (1 + np.ptp(promise))

    def imagine(self, posterior: Posterior, index: int, situation: Situation) -> Posterior:
        return posterior.assume(index) if self._querying(situation) else posterior
