"""Gaussian process models that update as results come in."""

from typing import ClassVar

import numpy as np

from slgui.api import Dataset, Fitting, Floats, Model, Posterior, Settings
from slgui_plugins.models.kernel import Kernel, PaperKernel
from slgui_plugins.models.process import Process, ProcessPosterior
from slgui_plugins.models.tuning import tune

MOST_ADDED = 64
MOST_TUNED = 400


def standardise(y: Floats) -> tuple[Floats, float, float]:
    centre = float(y.sum()) / len(y)
    y = y - centre
    scale = float(y @ y / len(y)) ** 0.5
    if scale <= 1e-12 * abs(centre):
        scale = abs(centre) or 1.0
    return y / scale, centre, scale


class GaussianProcess(Model):
    name = "gp"
    title = "Gaussian process"
    help = "A smooth model with honest error bars, which learns how much each parameter matters."
    kernel: ClassVar[type[Kernel]] = Kernel
    growth: ClassVar[float] = 1.2

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._data: Dataset | None = None

    def fit(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior:
        last, self._data = self._data, None
        if last is None or not _extends(data, last):
            self._kernel = self.kernel(data.features)
            self._theta, self._tuned = self._kernel.centre, 1
            self._process: Process | None = None
        count = len(data.y)
        while (due := int(self._tuned * self.growth) + 1) <= count:
            fitting.progress.check()
            rows = np.random.default_rng(0).permutation(due)[:MOST_TUNED]
            y = standardise(data.y[rows])[0]
            self._theta = tune(self._kernel, self._theta, data.x[rows], y, 3)
            self._tuned, self._process = due, None
        start = count - (count - self._tuned) % MOST_ADDED
        process = self._process
        if process is None or process.candidates is not candidates or process.count < start:
            process = self._process = None
            room = min(MOST_ADDED, due - start)
            process = self._process = Process(
                self._kernel, self._theta, data.x[:start], candidates, room, fitting.progress
            )
        for row in range(process.count, count):
            process.add(data.x[row : row + 1])
        self._data = Dataset(data.features, data.x.copy(), data.y.copy())
        return ProcessPosterior(process, *standardise(data.y))


class PaperProcess(GaussianProcess):
    name = "paper-gp"
    title = "Gaussian process of Rohr et al."
    help = "The Gaussian process of the 2020 benchmark paper, with one length for all parameters."
    kernel = PaperKernel


def _extends(data: Dataset, last: Dataset) -> bool:
    count = len(last.y)
    return (
        data.features == last.features
        and np.array_equal(data.y[:count], last.y)
        and np.array_equal(data.x[:count], last.x)
    )
