"""The likeliest hyperparameters of a Gaussian process."""

import numpy as np

from slgui.api import Floats
from slgui_plugins.models.kernel import Array, Kernel

FARTHEST = 6.0
"""How far a logarithm may move from its prior, which keeps the matrices well conditioned."""


def whitener(covariance: Floats) -> Floats:
    """L⁻¹, where LLᵀ = `covariance`."""
    return _invert_lower(np.linalg.cholesky(covariance))


def _invert_lower(lower: Array) -> Floats:
    """In place, by halves. Importing scipy for this would take longer than a whole suggestion."""
    if len(lower) <= 32:
        lower[:] = np.linalg.inv(lower.T).T
        return lower
    half = len(lower) // 2
    first, second = _invert_lower(lower[:half, :half]), _invert_lower(lower[half:, half:])
    lower[half:, :half] = -second @ lower[half:, :half] @ first
    return lower


def tune(kernel: Kernel, theta: Floats, x: Floats, y: Floats, steps: int) -> Floats:
    """Climb the posterior of θ by damped Newton steps with the average information matrix.

    That matrix (Gilmour, Thompson and Cullis 1995) costs no more than the gradient does.
    """
    embedded = kernel.embed(x)
    for _ in range(steps):
        gram, slopes = kernel.gram(theta, embedded * kernel.scales(theta))
        gram.flat[:: len(y) + 1] += kernel.noise(theta)
        white = whitener(gram)
        inverse = white.T @ white
        alpha = inverse @ y
        traces, pulls = slopes(inverse, alpha)
        gradient = (pulls @ alpha - traces) / 2 - kernel.precision @ (theta - kernel.centre)
        information = pulls @ inverse @ pulls.T / 2 + kernel.precision
        step = 0.7 * np.linalg.solve(information, gradient)
        longest = np.abs(step).max()
        theta = theta + step / max(1, longest)
        theta = theta.clip(kernel.centre - FARTHEST, kernel.centre + FARTHEST)
        if longest < 0.05:
            break
    return theta
