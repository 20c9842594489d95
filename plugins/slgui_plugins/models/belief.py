"""What a conditioned Gaussian process says about the candidates."""

from copy import copy

import numpy as np

from slgui.api import Floats, Ints, Posterior
from slgui_plugins.models.kernel import Array
from slgui_plugins.models.process import Process, chunks
from slgui_plugins.models.scaling import standardise

ANCHORS = 384
LEAST_VARIANCE = 1e-8
SELECTION = 0.3
CAUTION = 1.1
"""Widens the error bars, since the hyperparameters are estimates and no table is quite normal."""


class Belief(Posterior):
    """`tempered` is the same results on the scale that the hyperparameters were fitted to."""

    def __init__(self, process: Process, y: Floats, tempered: Floats | None = None) -> None:
        self._process, self.candidates = process, process.candidates
        self._v = process.v[: process.rank]
        self._assumed = self._v[:0]
        self._variance = np.maximum(process.variance, LEAST_VARIANCE)
        self._tempered: Belief | None = None
        self._results = y, tempered
        read, sd = process.read[: process.rank, : process.count], np.sqrt(self._variance)
        y, centre, scale = standardise(y)
        surprises, widening = read @ y, 1.0
        if tempered is not None:
            milder = read @ tempered
            self._tempered = copy(self)._read(milder, sd, 0.0, 1.0)
            # The results themselves may be rougher or smoother than their tempered form.
            widening = CAUTION * float((5 + surprises @ surprises) / (5 + milder @ milder)) ** 0.5
            # A search gathers good results, whose spread understates that of the whole space.
            # It shows as a gap between their mean and the constant that the process infers.
            widening *= float(1 + SELECTION * (read.sum(axis=1) @ surprises) ** 2) ** 0.5
        self._read(surprises / widening, sd, centre, scale * widening)

    def _read(self, surprises: Floats, sd: Floats, centre: float, scale: float) -> "Belief":
        self._weights, self._centre, self._scale = scale * surprises, centre, scale
        self.mean = np.multiply(surprises.astype(np.float32) @ self._v, scale, dtype=float)
        self.mean += centre
        self.sd, self.noise = scale * sd, scale * self._process.noise**0.5
        return self

    def tempered(self) -> Posterior:
        return self._tempered or self

    def untempered(self, values: Floats) -> Floats:
        y, tempered = self._results
        if self._tempered is None or tempered is None:
            return values
        beyond = values - values.clip(tempered.min(), tempered.max())
        return np.interp(values, np.sort(tempered), np.sort(y)) + standardise(y)[2] * beyond

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        process = self._process
        mean, variance = np.empty((2, len(x)))
        for part in chunks(len(x), max(process.basis.shape)):
            v, variance[part] = process.explain(process.place(x[part]))
            mean[part] = self._weights @ v
        return self._centre + mean, self._scale * np.sqrt(variance.clip(LEAST_VARIANCE))

    def covariance(self, rows: Ints) -> Floats:
        return np.multiply(self._between(rows, rows), self._scale**2, dtype=float)

    def _between(self, rows: Ints | slice, others: Ints | slice) -> Array:
        places = self._process.places
        a, v = places[rows], self._v[:, rows]
        # Copies, because numpy's own routine for an array times itself is slower at this size.
        b, w = (a.copy(), v.copy("K")) if others is rows else (places[others], self._v[:, others])
        covariance = self._process.between(a, b)
        covariance -= v.T @ w
        if len(self._assumed):
            covariance -= self._assumed[:, rows].T @ self._assumed[:, others]
        return covariance

    def assume(self, index: int, value: float | None = None) -> Posterior:
        spread = float(self._variance[index] + self._process.noise) ** 0.5
        row = self._between(slice(index, index + 1), slice(None)) / spread
        assumed = np.vstack([self._assumed, row])
        variance = np.maximum(self._variance - row[0] ** 2, LEAST_VARIANCE)
        after = self._narrowed(assumed, variance)
        if value is not None:
            after.mean = self.mean + row[0] * ((value - self.mean[index]) / spread)
        elif self._tempered:
            after._tempered = self._tempered._narrowed(assumed, variance)
        return after

    def _narrowed(self, assumed: Array, variance: Floats) -> "Belief":
        after = copy(self)
        after._assumed, after._variance, after._tempered = assumed, variance, None
        after.sd = self._scale * np.sqrt(variance)
        return after

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Exact among a few hundred anchors, half of them the most promising candidates.

        The others follow the anchors, and what these leave open is drawn independently.
        """
        order = np.argsort(-(self.mean + 2 * self.sd))
        half = ANCHORS // 2
        anchors = np.concatenate([order[:half], rng.permutation(order[half:])[:half]])
        values, axes = np.linalg.eigh(self._between(anchors, anchors).astype(float))
        # Directions that hold only rounding show as eigenvalues of either sign.
        kept = values > max(1e-5, -10 * values[0])
        white = (axes[:, kept] / np.sqrt(values[kept])).T.astype(np.float32)
        shared = rng.standard_normal((count, len(white)), np.float32)
        draws = rng.standard_normal((count, len(self.mean)))
        for part in chunks(len(self.mean), ANCHORS):
            factor = white @ self._between(anchors, part)
            draws[:, part] *= np.sqrt((self._variance[part] - (factor**2).sum(axis=0)).clip(0))
            draws[:, part] += shared @ factor
        draws *= self._scale
        draws += self.mean
        return draws
