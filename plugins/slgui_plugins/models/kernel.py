"""Covariance functions, in units of the variance of the results."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slgui.api import Feature, Floats

Array = NDArray[Any]
"""Single precision where there is a column per candidate, double elsewhere."""

Slopes = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From K⁻¹ and α = K⁻¹y: tr(K⁻¹ ∂K/∂θ), (p,), and (∂K/∂θ) α, (p, n)."""


def squared_distances(a: Array, b: Array) -> Array:
    squares = (-2 * a) @ b.T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.abs(squares, out=squares)


def matern(squares: Array) -> Array:
    """Matérn 5/2 of distances that are already multiplied by √5. Overwrites `squares`."""
    r = np.sqrt(squares)
    squares *= 1 / 3
    squares += r
    squares += 1
    squares *= np.exp(np.negative(r, out=r), out=r)
    return squares


class Kernel:
    """Matérn 5/2 with a length per input, on the square roots of fractions.

    θ holds the logarithms of the signal variance, the noise variance and the lengths.
    """

    def __init__(self, features: Sequence[Feature]) -> None:
        self.roots = np.array([f.kind == "fraction" for f in features])
        keys = [(f.parameter, f.kind) if f.kind in ("level", "descriptor") else f for f in features]
        groups = {key: i for i, key in enumerate(dict.fromkeys(keys))}
        self.group = np.array([groups[key] for key in keys])
        sizes = np.bincount(self.group)[self.group]
        shared = np.array([f.kind == "descriptor" for f in features])
        levels = np.array([f.kind == "level" for f in features])
        self.weight = np.where(shared, sizes**-0.5, np.where(levels, 0.5**0.5, 1.0))
        length = np.log(0.4 * np.sqrt(len(groups)))
        self.centre = np.array([0.0, np.log(0.03), *[length] * len(groups)])
        self.precision = np.diag(np.array([1.0, 1.5, *[0.7] * len(groups)]) ** -2)

    def place(self, theta: Floats, x: Floats) -> Floats:
        """(n, e) the rows `x` in the coordinates that `between` takes."""
        x = np.where(self.roots, np.sqrt(np.abs(x)), x) - 0.5
        return x * (5**0.5 * self.weight * np.exp(-theta[2:])[self.group])

    def between(self, theta: Floats, a: Array, b: Array) -> Array:
        covariance = matern(squared_distances(a, b))
        covariance *= float(np.exp(theta[0]))
        covariance += 1
        return covariance

    def variance(self, theta: Floats, a: Array) -> Floats:
        return np.full(len(a), 1 + np.exp(theta[0]))

    def noise(self, theta: Floats) -> float:
        return float(np.exp(theta[1])) + 1e-4

    def gram(self, theta: Floats, x: Floats) -> tuple[Floats, Slopes]:
        """The covariance of measurements at `x`, noise included, and its derivatives."""
        a = self.place(theta, x)
        squares = squared_distances(a, a)
        r = np.sqrt(squares)
        decay = np.exp(theta[0] - r)
        signal = decay * (1 + r + squares / 3)
        gram = signal + 1
        gram.flat[:: len(a) + 1] += self.noise(theta)

        def slopes(inverse: Floats, alpha: Floats) -> tuple[Floats, Floats]:
            # ∂K/∂log(length j) = slope ∘ (a_ij - a_kj)², expanded so as to need no (d, n, n) array.
            slope = decay * (1 + r) / 3
            both = slope * inverse
            traces = 2 * (both.sum(axis=1) @ a**2 - (a * (both @ a)).sum(axis=0))
            slope *= alpha
            pulls = a**2 * slope.sum(axis=1)[:, None] - 2 * a * (slope @ a) + slope @ a**2
            member = self.group == np.arange(len(theta) - 2)[:, None]
            noise = np.exp(theta[1])
            return (
                np.array([np.vdot(inverse, signal), noise * inverse.trace(), *(member @ traces)]),
                np.vstack([signal @ alpha, noise * alpha, member @ pulls.T]),
            )

        return gram, slopes


class PaperKernel(Kernel):
    """Constant × Matérn 5/2 with one length, starting from 1, and a noise variance of 0.01."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.roots = np.zeros(len(features), bool)
        self.group = np.zeros(len(features), int)
        self.weight = np.ones(len(features))
        self.centre = np.array([0.0, np.log(0.01), 0.0])
        self.precision = np.diag([0.1, 1e9, 0.1])
