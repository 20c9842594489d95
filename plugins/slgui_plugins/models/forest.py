"""The random forest of Rohr et al. (2020): the mean and spread of its trees."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from slgui.api import Dataset, Fitting, Floats, Model, Posterior, Settings

CHUNK = 4096


class ForestSettings(Settings):
    trees: int = Field(50, ge=2, le=1000, title="Trees")
    """More trees give smoother predictions and take longer."""


class ForestPosterior(Posterior):
    def __init__(
        self, data: Dataset, candidates: Floats, trees: int, rng: np.random.Generator
    ) -> None:
        from slgui_plugins.models.trees import grow

        count = len(data.y)
        x = np.array(data.x.T, float, order="C")
        drawn = rng.integers(count, size=(trees, count)) + count * np.arange(trees)[:, None]
        weight = np.bincount(drawn.ravel(), minlength=trees * count).reshape(trees, count)
        shape = (trees, 2 * count)
        self._nodes = np.empty(shape, np.intp), np.empty(shape), np.empty(shape, np.intp)
        order = np.argsort(x, axis=1, kind="stable")
        grow(x, np.array(data.y, float), order, weight, rng.random(shape), *self._nodes)
        super().__init__(candidates)

    def _each(self, x: Floats) -> Iterator[tuple[slice, Floats]]:
        from slgui_plugins.models.trees import descend

        for start in range(0, len(x), CHUNK):
            part = slice(start, start + CHUNK)
            each = np.empty((len(self._nodes[0]), len(x[part])))
            descend(np.array(x[part].T, float, order="C"), *self._nodes, each)
            yield part, each

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        mean, sd = np.empty((2, len(x)))
        for part, each in self._each(x):
            mean[part] = each.mean(axis=0)
            each -= mean[part]
            sd[part] = np.sqrt(np.einsum("ij,ij->j", each, each) / len(each))
        return mean, sd

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Normal draws with the covariance of the trees."""
        trees = len(self._nodes[0])
        mix = rng.standard_normal((count, trees)) / np.sqrt(trees)
        draws = np.empty((count, len(self.mean)))
        for part, each in self._each(self.candidates):
            draws[:, part] = self.mean[part] + mix @ (each - each.mean(axis=0))
        return draws


class RandomForest(Model):
    name = "random-forest"
    title = "Random forest"
    help = "Many decision trees vote; copes with sudden changes, but its error bars are rough."
    settings: ForestSettings

    def fit(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior:
        rng = np.random.default_rng([fitting.seed, len(data.y)])
        return ForestPosterior(data, candidates, self.settings.trees, rng)
