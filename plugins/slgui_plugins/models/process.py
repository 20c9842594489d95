"""A Gaussian process with fixed hyperparameters, conditioned on one result after another."""

import numpy as np

from slgui.api import Floats, Progress
from slgui_plugins.models.kernel import Array, Kernel
from slgui_plugins.models.tuning import whitener

CELLS = 80_000_000
"""The most numbers to keep about the candidates; beyond it, results are summarised."""
CHUNK = 250_000


class Candidates:
    """The candidates as a kernel embeds them; kept from fit to fit unless they are very many."""

    def __init__(self, kernel: Kernel, x: Floats) -> None:
        self.kernel, self.x = kernel, x
        self._kept = self._embed() if x.size <= CHUNK else None

    def _embed(self) -> Array:
        embedded = np.empty((len(self.x), len(self.kernel.scales(self.kernel.centre))), "f4", "F")
        for part in chunks(*embedded.shape):
            embedded[part] = self.kernel.embed(self.x[part])
        return embedded

    def places(self, scales: Floats) -> Array:
        places = self._embed() if self._kept is None else self._kept.copy("F")
        places *= scales.astype(np.float32)
        return places


def chunks(rows: int, width: int) -> list[slice]:
    size = max(256, CHUNK // width)
    return [slice(start, start + size) for start in range(0, rows, size)]


class Process:
    """The posterior covariance is k(a, b) - v(a)ᵀv(b), with v(a) = project · k(basis, a).

    The mean is v(a)ᵀ · read · y. The basis is the results themselves while memory allows, and
    otherwise a subset through which all are seen (the projected process approximation).
    """

    def __init__(
        self,
        theta: Floats,
        x: Floats,
        candidates: Candidates,
        room: int,
        progress: Progress,
    ) -> None:
        self.kernel, self.theta, self.candidates = candidates.kernel, theta, candidates.x
        self.noise, self.scales = self.kernel.noise(theta), self.kernel.scales(theta)
        self.count = len(x)
        basis = self.place(x)
        most = int(np.clip(CELLS // max(1, len(candidates.x)), 200, 2500))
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
        self.places = candidates.places(self.scales)
        self.v = np.empty((rank + room, len(candidates.x)), np.float32)
        self.variance = np.empty(len(candidates.x))
        for part in chunks(len(candidates.x), rank):
            progress.check()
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

    def place(self, x: Floats) -> Floats:
        return self.kernel.embed(x) * self.scales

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
        self.basis[rank] = place = self.place(x)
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
