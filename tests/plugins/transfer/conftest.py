import numpy as np
import pytest

from slgui.api import Dataset, Feature, Task


class Hills:
    """Tasks over three inputs, of which only the first two matter: a hill, at a given place."""

    features = tuple(Feature(name, name, "number") for name in "abc")

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.candidates = self.rng.random((300, 3))

    def height(self, x, peak=(0.7, 0.3)):
        return np.exp(-np.square(x[:, :2] - peak).sum(axis=1) / 0.08)

    def task(self, name, peak=(0.7, 0.3), rows=50, score=lambda y: y, descriptors=None):
        x = self.rng.random((rows, 3))
        y = self.height(x, peak) + 0.03 * self.rng.standard_normal(rows)
        return Task(name, x, score(y), descriptors)

    def data(self, history, rows=0, peak=(0.7, 0.3), score=lambda y: y, **more):
        x = self.candidates[:rows]
        return Dataset(
            self.features, x, score(self.height(x, peak)), history=tuple(history), **more
        )


@pytest.fixture
def hills():
    return Hills()
