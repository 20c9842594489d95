"""The linear ensemble of Rohr et al. (2020)."""

import numpy as np
from pydantic import Field

from slgui.api import Dataset, Fitting, Floats, Model, Posterior, Settings


class LinearSettings(Settings):
    fits: int = Field(40, ge=2, le=1000, title="Fits")
    """How many least-squares fits are averaged."""
    share: float = Field(0.7, gt=0, le=1, title="Share of the results")
    """The random share of the results that each fit sees."""


class LinearPosterior(Posterior):
    def __init__(self, coefficients: Floats, data: Dataset, candidates: Floats) -> None:
        self._coefficients = coefficients
        super().__init__(candidates)
        self.noise = float(np.std(data.y - self.predict(data.x)[0]))

    def _each(self, x: Floats) -> Floats:
        return self._coefficients[:, :1] + self._coefficients[:, 1:] @ x.T

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        each = self._each(x)
        return each.mean(axis=0), each.std(axis=0)

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        each = self._each(self.candidates) - self.mean
        return self.mean + rng.standard_normal((count, len(each))) @ each / np.sqrt(len(each))


class LinearEnsemble(Model):
    name = "linear-ensemble"
    title = "Linear ensemble"
    help = "Many straight-line fits, each to a random part of the results; a simple baseline."
    settings: LinearSettings

    def fit(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior:
        count = len(data.y)
        rng = np.random.default_rng([fitting.seed, count])
        coefficients = np.empty((self.settings.fits, 1 + data.x.shape[1]))
        for fit in coefficients:
            fitting.progress.check()
            rows = rng.permutation(count)[: max(1, int(self.settings.share * count))]
            x, y = data.x[rows], data.y[rows]
            centre, level = x.mean(axis=0), y.mean()
            # Fractions sum to 1, so one direction holds only rounding: `rcond` drops it.
            fit[1:] = np.linalg.lstsq(x - centre, y - level, rcond=1e-8)[0]
            fit[0] = level - centre @ fit[1:]
        return LinearPosterior(coefficients, data, candidates)
