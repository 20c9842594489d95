"""A Gaussian process with fixed hyperparameters, conditioned on one result after another."""

from copy import copy

import numpy as np

from slgui.api import Floats, Posterior, Progress
from slgui_plugins.models.kernel import Array, Kernel
from slgui_plugins.models.tuning import whitener

CELLS = 80_000_000
"""The most numbers to keep about the candidates; beyond it, results are summarised."""
CHUNK = 500_000
ANCHORS = 384


class Process:
    """The posterior covariance is k(a, b) - v(a)ᵀv(b), with v(a) = project · k(basis, a).

    The mean is v(a)ᵀ · read · y. The basis is the results themselves while memory allows, and
    otherwise a subset through which all are seen (the projected process approximation).
    """

    def __init__(
        self,
        kernel: Kernel,
        theta: Floats,
        x: Floats,
        candidates: Floats,
        room: int,
        progress: Progress,
    ) -> None:
        self.kernel, self.theta, self.candidates = kernel, theta, candidates
        self.noise = kernel.noise(theta)
        self.count = len(x)
        basis = kernel.place(theta, x)
        most = int(np.clip(CELLS // max(1, len(candidates)), 200, 2500))
        if len(x) <= most:
            project = read = whitener(self.between(basis, basis) + self.noise * np.eye(len(x)))
        else:
            basis, project, read = self._summarise(basis, min(most, 1500))
        self.rank = rank = len(basis)
        self.basis = np.vstack([basis, np.empty((room, basis.shape[1]))])
        self.project = np.zeros((rank + room, rank + room))
        self.project[:rank, :rank] = project
        self.read = np.zeros((rank + room, len(x) + room))
        self.read[:rank, : len(x)] = read
        self.places = np.empty((len(candidates), basis.shape[1]), np.float32, order="F")
        self.v = np.empty((rank + room, len(candidates)), np.float32)
        self.variance = np.empty(len(candidates))
        for part in self.chunks(len(candidates)):
            progress.check()
            self.places[part] = kernel.place(theta, candidates[part])
            self.v[:rank, part], self.variance[part] = self.explain(self.places[part])

    def _summarise(self, places: Floats, size: int) -> tuple[Floats, Floats, Floats]:
        distinct = np.unique(places, axis=0)
        basis = np.random.default_rng(0).permutation(distinct)[:size]
        white = whitener(self.between(basis, basis) + 1e-6 * np.eye(len(basis)))
        seen = white @ self.between(basis, places)
        # What the basis cannot express counts as noise (Snelson and Ghahramani 2006).
        noise = self.noise + self.kernel.variance(self.theta, places) - (seen**2).sum(axis=0)
        gain, axes = np.linalg.eigh((seen / noise) @ seen.T)
        gain = gain.clip(1e-9)[:, None]
        project = np.sqrt(gain / (1 + gain)) * (axes.T @ white)
        return basis, project, axes.T @ (seen / noise) / np.sqrt(gain * (1 + gain))

    def chunks(self, rows: int) -> list[slice]:
        size = max(1024, CHUNK // max(self.rank, self.basis.shape[1]))
        return [slice(start, start + size) for start in range(0, rows, size)]

    def between(self, a: Array, b: Array) -> Array:
        return self.kernel.between(self.theta, a, b)

    def explain(self, places: Array) -> tuple[Array, Floats]:
        """v, (rank, rows), and the posterior variance at `places`."""
        rank, kind = self.rank, places.dtype
        v = self.project[:rank, :rank].astype(kind) @ self.between(
            self.basis[:rank].astype(kind), places
        )
        return v, self.kernel.variance(self.theta, places) - np.einsum("ij,ij->j", v, v)

    def add(self, x: Floats) -> None:
        """Condition on a measurement at `x`, (1, d): one more row of every factor."""
        rank, count = self.rank, self.count
        self.basis[rank] = place = self.kernel.place(self.theta, x)
        prior = self.between(place, self.basis[: rank + 1])[0]
        v = self.project[:rank, :rank] @ prior[:rank]
        scale = float(max(prior[rank] - v @ v, 0) + self.noise) ** -0.5
        self.project[rank, :rank] = -scale * v @ self.project[:rank, :rank]
        self.read[rank, :count] = -scale * v @ self.read[:rank, :count]
        self.project[rank, rank] = self.read[rank, count] = scale
        row = self.between(place.astype(np.float32), self.places)[0]
        row -= v.astype(np.float32) @ self.v[:rank]
        row *= scale
        self.v[rank] = row
        self.variance -= row * row
        self.rank, self.count = rank + 1, count + 1


class ProcessPosterior(Posterior):
    """The belief about `centre + scale * f`, where the process f was measured as `y`."""

    def __init__(self, process: Process, y: Floats, centre: float, scale: float) -> None:
        self._process, self._centre, self._scale = process, centre, scale
        self._weights = process.read[: process.rank, : process.count] @ y
        self._v = process.v[: process.rank]
        self._assumed = np.empty((0, len(process.candidates)), np.float32)
        self.candidates = process.candidates
        self.mean = centre + scale * (self._weights.astype(np.float32) @ self._v).astype(float)
        self.sd = scale * np.sqrt(np.maximum(process.variance, 1e-8))
        self.noise = scale * process.noise**0.5

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        process = self._process
        mean, variance = np.empty((2, len(x)))
        for part in process.chunks(len(x)):
            v, variance[part] = process.explain(process.kernel.place(process.theta, x[part]))
            mean[part] = self._weights @ v
        return self._centre + self._scale * mean, self._scale * np.sqrt(variance.clip(1e-8))

    def _covariance(self, rows: Array | list[int], part: Array | slice = slice(None)) -> Array:
        places = self._process.places
        covariance = self._process.between(places[rows], places[part])
        covariance -= self._v[:, rows].T @ self._v[:, part]
        if len(self._assumed):
            covariance -= self._assumed[:, rows].T @ self._assumed[:, part]
        return covariance

    def assume(self, index: int, value: float | None = None) -> Posterior:
        spread = float(np.hypot(self.sd[index], self.noise))
        row = self._covariance([index]) * (self._scale / spread)
        shift = self._scale * row[0].astype(float)
        after = copy(self)
        after._assumed = np.vstack([self._assumed, row])
        after.sd = np.sqrt(np.maximum(self.sd**2 - shift**2, 1e-8 * self._scale**2))
        if value is not None:
            after.mean = self.mean + shift * ((value - self.mean[index]) / spread)
        return after

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Exact among a few hundred anchors, half of them the most promising candidates.

        The others follow the anchors, and what these leave open is drawn independently.
        """
        order = np.argsort(-(self.mean + 2 * self.sd))
        half = ANCHORS // 2
        anchors = np.concatenate([order[:half], rng.permutation(order[half:])[:half]])
        values, axes = np.linalg.eigh(self._covariance(anchors, anchors).astype(float))
        kept = values > max(1e-4, -10 * values[0])
        white = (axes[:, kept] / np.sqrt(values[kept])).T.astype(np.float32)
        shared = rng.standard_normal((count, len(white)), np.float32)
        draws = rng.standard_normal((count, len(self.mean)))
        for part in self._process.chunks(len(self.mean)):
            factor = self._scale * (white @ self._covariance(anchors, part))
            draws[:, part] *= np.sqrt((self.sd[part] ** 2 - (factor**2).sum(axis=0)).clip(0))
            draws[:, part] += self.mean[part] + shared @ factor
        return draws
