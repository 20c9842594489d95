"""The likeliest relevance of each input, and size of each part of a covariance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from slgui.api import Floats, Ints
from slgui_plugins.models.kernel import Array, matern, squared_distances
from slgui_plugins.transfer.sites import invert

Prior = Callable[[Floats], tuple[float, Floats]]
"""From θ to minus its log density, and the gradient of that."""


def correlation(a: Array, b: Array) -> Array:
    """Matérn 5/2 between rows that are already weighted."""
    return matern(squared_distances(a * 5**0.5, b * 5**0.5))


@dataclass(eq=False)
class Block:
    """n observations with covariance Σ aᵢ·smoothᵢ∘Matérn + Σ bⱼ·flatⱼ + diag(noise).

    θ holds the logarithms of one weight per group of inputs, then of the a, then of the b.
    """

    z: Floats
    group: Ints
    smooth: Floats
    """(i, n, n)."""
    flat: Floats
    """(j, n, n)."""
    y: Floats
    noise: Floats

    def _parts(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        sizes = np.exp(theta[-len(self.smooth) - len(self.flat) :])
        a = self.z * np.exp(theta[self.group])
        return a, sizes[: len(self.smooth)], sizes[len(self.smooth) :]

    def covariance(self, theta: Floats) -> Floats:
        """Without `noise`."""
        a, smooth, flat = self._parts(theta)
        shape = correlation(a, a) * np.tensordot(smooth, self.smooth, 1)
        return shape + np.tensordot(flat, self.flat, 1)

    def surprise(self, theta: Floats) -> tuple[float, Floats]:
        """Minus the log evidence, and its gradient."""
        a, smooth, flat = self._parts(theta)
        a *= 5**0.5
        squares = squared_distances(a, a)
        r = np.sqrt(squares)
        decay = np.exp(-r)
        slope = decay * (1 + r)
        shape = slope + decay * squares / 3
        size = np.tensordot(smooth, self.smooth, 1)
        gram = shape * size + np.tensordot(flat, self.flat, 1)
        gram.flat[:: len(a) + 1] += self.noise
        pull, half = invert(gram)
        alpha = pull @ self.y
        pull -= np.outer(alpha, alpha)
        slope *= size * pull
        weights = (((slope @ a) * a).sum(axis=0) - slope.sum(axis=1) @ a**2) / 3
        gradient = [
            np.bincount(self.group, weights),
            smooth * np.tensordot(self.smooth, pull * shape, 2) / 2,
            flat * np.tensordot(self.flat, pull, 2) / 2,
        ]
        return half + float(alpha @ self.y) / 2, np.concatenate(gradient)


def likeliest(
    blocks: Sequence[Block], theta: Floats, prior: Prior, steps: int, check: Callable[[], None]
) -> tuple[Floats, float]:
    """The θ that best explains independent blocks, searched from `theta`, and its surprise."""
    from scipy.optimize import minimize

    def cost(theta: Floats) -> tuple[float, Floats]:
        check()
        values, gradients = zip(prior(theta), *(b.surprise(theta) for b in blocks), strict=True)
        return sum(values), np.sum(gradients, axis=0)

    options = {"maxiter": steps, "ftol": 1e-4}
    bounds = [(-9.0, 5.0)] * len(theta)
    best = minimize(cost, theta, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return best.x, float(best.fun)
