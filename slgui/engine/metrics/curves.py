"""Each ALM over the course of a campaign, with its band, baseline, EF and AF."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from slgui.core.value import Floats
from slgui.engine.metrics import alms
from slgui.engine.metrics.factors import acceleration, enhancement, first_reaches

AlmName = Literal["decision_efficiency", "any", "all", "model"]


@dataclass(frozen=True, eq=False)
class Course:
    """One quantity after each of n experiments; NaN where it is undefined."""

    value: Floats
    band: Floats
    """(3, n) lower edge, median and upper edge."""
    random: Floats
    """What random choice gives."""
    random_needs: Floats | None = None
    """The experiments that random choice needs to reach `value`."""
    enough: float = np.inf
    """Higher values count as this one for AF."""

    @property
    def ef(self) -> Floats:
        return enhancement(self.value, self.random)

    @property
    def ef_band(self) -> tuple[Floats, Floats]:
        return enhancement(self.band[0], self.random), enhancement(self.band[2], self.random)

    @property
    def af(self) -> Floats:
        if self.random_needs is None:
            return np.full(len(self.value), np.nan)
        return acceleration(self.value.clip(None, self.enough), self.random_needs)


def decision_course(value: Floats, band: Floats) -> Course:
    """Its baseline is zero, so it has neither EF nor AF."""
    return Course(value, band, np.zeros(len(value)))


def any_course(value: Floats, band: Floats, candidates: int, top: int, enough: float = 1) -> Course:
    needs = alms.random_needs_any(candidates, top, value.clip(None, enough))
    return Course(value, band, alms.random_any(candidates, top, len(value)), needs, enough)


def all_course(value: Floats, band: Floats, candidates: int) -> Course:
    return Course(value, band, alms.random_all(candidates, len(value)), value * candidates)


def model_course(value: Floats, band: Floats, random: Floats) -> Course:
    """`random` is simulated, and may go on for longer than `value`."""
    return Course(value, band, random[: len(value)], first_reaches(random, value))


def model_alm(errors: Floats, full_error: float | Floats, candidates: int) -> Floats:
    """E_full/E_i for (..., n) errors, undefined past 70% of the candidates."""
    defined = np.arange(1, errors.shape[-1] + 1) <= alms.TRAINING_SHARE * candidates
    return full_error / np.where(defined & (errors > 0), errors, np.nan)


def filled(sparse: Floats) -> Floats:
    """(n,) with straight lines through the gaps; before and after the values, still NaN."""
    steps, known = np.arange(len(sparse)), np.flatnonzero(~np.isnan(sparse))
    return np.interp(steps, known, sparse[known], np.nan, np.nan) if len(known) else sparse
