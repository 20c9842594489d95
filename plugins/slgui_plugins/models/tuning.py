"""The likeliest hyperparameters of a Gaussian process."""

import numpy as np

from slgui.api import Floats
from slgui_plugins.models.kernel import Kernel


def whitener(covariance: Floats) -> Floats:
    """L⁻¹, where LLᵀ = `covariance`."""
    from scipy.linalg.lapack import dtrtri

    return dtrtri(np.linalg.cholesky(covariance).T, overwrite_c=True)[0].T


def tune(kernel: Kernel, theta: Floats, x: Floats, y: Floats, steps: int) -> Floats:
    """Climb the posterior of θ by Newton steps with the average information matrix.

    That matrix (Gilmour, Thompson and Cullis 1995) costs no more than the gradient does.
    """
    for _ in range(steps):
        gram, slopes = kernel.gram(theta, x)
        white = whitener(gram)
        inverse = white.T @ white
        alpha = inverse @ y
        traces, pulls = slopes(inverse, alpha)
        gradient = (pulls @ alpha - traces) / 2 - kernel.precision @ (theta - kernel.centre)
        information = pulls @ inverse @ pulls.T / 2 + kernel.precision
        step = 0.7 * np.linalg.solve(information, gradient)
        longest = np.abs(step).max()
        theta = theta + step / max(1, longest)
        if longest < 0.05:
            break
    return theta
