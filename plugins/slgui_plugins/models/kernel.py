"""Covariance functions, in units of the variance of the results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slgui.api import Feature, Floats

Array = NDArray[Any]
"""Single precision where there is a row per candidate, double elsewhere."""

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


class Kernel(ABC):
    """θ holds the logarithms of the hyperparameters, under a normal prior.

    A row `x` has the place `embed(x) * scales(θ)`, and covariances are between places.
    """

    centre: Floats
    precision: Floats

    @abstractmethod
    def __init__(self, features: Sequence[Feature]) -> None: ...

    @abstractmethod
    def embed(self, x: Floats) -> Floats: ...

    @abstractmethod
    def scales(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def between(self, theta: Floats, a: Array, b: Array) -> Array: ...

    @abstractmethod
    def variance(self, theta: Floats, a: Array) -> Array: ...

    @abstractmethod
    def noise(self, theta: Floats) -> float:
        """The variance of repeated measurements."""

    @abstractmethod
    def gram(self, theta: Floats, a: Floats) -> tuple[Floats, Slopes]:
        """The covariance between the places `a`, without noise, and the derivatives with it."""


class PaperKernel(Kernel):
    """Constant × Matérn 5/2 with one length, and a noise variance of 0.01.

    θ is the constant and the length; both start from 1, under a prior that hardly counts.
    """

    def __init__(self, features: Sequence[Feature]) -> None:
        self._width = len(features)
        self.centre, self.precision = np.zeros(2), 0.1 * np.eye(2)

    def embed(self, x: Floats) -> Floats:
        return 5**0.5 * (x - 0.5)

    def scales(self, theta: Floats) -> Floats:
        return np.full(self._width, np.exp(-theta[1]))

    def between(self, theta: Floats, a: Array, b: Array) -> Array:
        return float(np.exp(theta[0])) * matern(squared_distances(a, b))

    def variance(self, theta: Floats, a: Array) -> Array:
        return np.full(len(a), np.exp(theta[0]))

    def noise(self, theta: Floats) -> float:
        return 0.01

    def gram(self, theta: Floats, a: Floats) -> tuple[Floats, Slopes]:
        squares = squared_distances(a, a)
        r = np.sqrt(squares)
        gram = self.between(theta, a, a)
        both = np.array([gram, np.exp(theta[0] - r) * (1 + r) * squares / 3])
        return gram, lambda inverse, alpha: ((both * inverse).sum(axis=(1, 2)), both @ alpha)
