"""One function of the new task: what the history expects of it, corrected by its own results."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from slgui.api import Floats, Ints
from slgui_plugins.models.kernel import Array
from slgui_plugins.models.tuning import whitener
from slgui_plugins.transfer.evidence import correlation
from slgui_plugins.transfer.lesson import Lesson

CHUNK = 1024


@dataclass(frozen=True, eq=False)
class Rows:
    """Some conditions, with what a lesson says of them."""

    z: Array
    expected: Array
    departures: Array
    """(rows, t) how each earlier task departs from `expected`."""
    size: Array
    """The standard deviation of the new task's own part, over that near the history."""

    @classmethod
    def of(cls, lesson: Lesson, z: Array, group: Ints) -> Self:
        parts = [lesson.at(z[part], group) for part in chunks(len(z))]
        functions, cover = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        ratio = float(lesson.variances[1] / lesson.variances[0])
        return cls(z, functions[:, 0], functions[:, 1:], np.sqrt(ratio - (ratio - 1) * cover))

    def halfway_to(self, other: "Rows") -> "Rows":
        """The same conditions, with half of what is expected of them taken from `other`."""
        expected, departures = self.expected + other.expected, self.departures + other.departures
        return Rows(self.z, expected / 2, departures / 2, self.size)

    def __getitem__(self, part: slice | Array) -> "Rows":
        return Rows(self.z[part], self.expected[part], self.departures[part], self.size[part])


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, max(1, rows), CHUNK))


@dataclass(frozen=True, eq=False)
class Leeway:
    """The variances of the ways in which the new task may differ from what is expected."""

    weights: Floats
    """Per column."""
    own: float
    level: float
    strength: float
    """Of the factor on the expected function."""
    likeness: float
    """Of the factor on each earlier task's departure, which is how far that task is trusted."""

    def _linear(self, rows: Rows) -> Array:
        expected = rows.expected[:, None]
        constant = np.full_like(expected, self.level**0.5)
        return np.hstack(
            [constant, self.strength**0.5 * expected, self.likeness**0.5 * rows.departures]
        )

    def between(self, a: Rows, b: Rows) -> Array:
        kind = b.z.dtype
        weights = self.weights.astype(kind)
        covariance = correlation(a.z.astype(kind) * weights, b.z * weights)
        covariance *= (self.own * a.size.astype(kind))[:, None]
        covariance *= b.size
        covariance += self._linear(a).astype(kind) @ self._linear(b).T
        return covariance

    def variance(self, rows: Rows) -> Array:
        return self.own * rows.size**2 + np.square(self._linear(rows)).sum(axis=1)


class Latent:
    """The posterior at the candidates, given observations `y` with variances `noise` at `known`."""

    def __init__(
        self, leeway: Leeway, known: Rows, y: Floats, noise: Floats, candidates: Rows
    ) -> None:
        self._leeway, self._known, self._candidates = leeway, known, candidates
        gram = leeway.between(known, known) + np.diag(noise)
        self._white = whitener(gram) if len(y) else gram
        self._read = self._white @ (y - known.expected)
        self._assumed = np.empty((0, len(candidates.z)), np.float32)
        self.mean, self.variance = self.at(candidates)

    def _explained(self, rows: Rows) -> Array:
        return self._white.astype(rows.z.dtype) @ self._leeway.between(self._known, rows)

    def at(self, rows: Rows) -> tuple[Floats, Floats]:
        mean, variance = np.empty((2, len(rows.z)))
        for part in chunks(len(mean)):
            v = self._explained(rows[part])
            mean[part] = rows.expected[part] + self._read.astype(v.dtype) @ v
            variance[part] = self._leeway.variance(rows[part]) - np.einsum("ij,ij->j", v, v)
        return mean, variance.clip(1e-8)

    def among(self, indices: Ints) -> Floats:
        """The covariance of a few candidates."""
        some, assumed = self._candidates[indices], self._assumed[:, indices]
        v = np.vstack([self._explained(some), assumed])
        return (self._leeway.between(some, some) - v.T @ v).astype(float)

    def covariance(self, indices: Ints) -> Array:
        """(indices, m) between some candidates and all."""
        some, leeway = self._candidates[indices], self._leeway
        pull = (self._explained(some).T @ self._white).astype(np.float32)
        parts = (self._candidates[part] for part in chunks(len(self.mean)))
        whole = [leeway.between(some, p) - pull @ leeway.between(self._known, p) for p in parts]
        return np.hstack(whole) - self._assumed[:, indices].T @ self._assumed

    def observe(self, index: int, y: float, noise: float) -> Self:
        """After one more observation, at a candidate."""
        spread = float(self.variance[index] + noise) ** 0.5
        row = self.covariance(np.array([index]))[0] / spread
        after = copy(self)
        after._assumed = np.vstack([self._assumed, row])
        after.mean = self.mean + row * ((y - self.mean[index]) / spread)
        after.variance = (self.variance - row**2).clip(1e-8)
        return after

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """(count, m) draws that are exact among 256 candidates, which the others follow."""
        anchors = rng.permutation(len(self.mean))[: max(16, min(256, 10**7 // len(self.mean)))]
        covariance = self.covariance(anchors)
        values, axes = np.linalg.eigh(covariance[:, anchors].astype(float))
        kept = values > max(1e-4, -10 * values[0])
        factor = (axes[:, kept] / np.sqrt(values[kept])).T @ covariance
        rest = np.sqrt((self.variance - (factor**2).sum(axis=0)).clip(0))
        shared = rng.standard_normal((count, len(factor))) @ factor
        return self.mean + shared + rest * rng.standard_normal(shared.shape)

    def _factors(self) -> tuple[float, Floats]:
        """In the posterior mean, those on the expected function and on each task's departure."""
        alpha = self._white.T @ self._read
        strength = 1 + self._leeway.strength * float(alpha @ self._known.expected)
        return strength, self._leeway.likeness * (alpha @ self._known.departures)

    def unexplained(self) -> float:
        """The share of the variance among the candidates that does not come from the history."""
        strength, likeness = self._factors()
        borrowed = strength * self._candidates.expected + self._candidates.departures @ likeness
        return self._leeway.own / (self._leeway.own + float(borrowed.var()))

    def trust(self, shares: Floats) -> Floats:
        """(t,) the factor on each earlier task's function within the posterior mean."""
        strength, likeness = self._factors()
        return (strength - likeness.sum()) * shares + likeness
