"""The evidence of the two Gaussian processes that Bayesian model selection compares.

Every curve is resampled to the same points, so the kernels' eigendecompositions are made once, on
a lattice of hyperparameters, and a curve costs a few matrix products.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

import numpy as np

from slgui.api import Floats

POTENTIALS = 32
_LOG_LENGTHS = np.linspace(-4.5, 2.5, 11)
_LOG_RATIOS = np.linspace(-18, 0, 19)
"""Of the noise's variance to the signal's."""


@dataclass(frozen=True, eq=False)
class _Lattice:
    vectors: Floats
    """(lengths, n, n), an eigenvector in each row."""
    precisions: Floats
    """(lengths, ratios, n)."""
    constant: Floats
    """(lengths, ratios): the log prior, less half the log determinant."""
    shape: tuple[int, ...]


def _kernel(name: str, x: Floats, lengths: Floats) -> Floats:
    scaled = x / lengths
    if name == "squared-exponential":
        return np.exp(-0.5 * np.square(scaled[:, None] - scaled).sum(axis=2))
    # The constant input lets the step lie anywhere (Rasmussen and Williams, equation 4.29).
    inner = scaled @ scaled.T + 1 / np.square(lengths).min()
    h = 1 + inner.diagonal()
    return np.arcsin(inner / np.sqrt(np.outer(h, h)))


@cache
def _lattice(kernel: str, with_time: bool) -> _Lattice:
    potential = np.linspace(-1, 1, POTENTIALS)
    x = np.column_stack([np.r_[potential, potential[::-1]], np.linspace(-1, 1, 2 * POTENTIALS)])
    x = x[:, : 1 + with_time]
    logs = np.array(list(product(_LOG_LENGTHS, repeat=x.shape[1])))
    values, vectors = np.linalg.eigh([_kernel(kernel, x, np.exp(row)) for row in logs])
    variances = values.clip(0)[:, None] + np.exp(_LOG_RATIOS)[:, None]
    prior = _log_normal(logs, -1, 2).sum(axis=1)[:, None] + _log_normal(_LOG_RATIOS, -9, 5)
    shape = (*[len(_LOG_LENGTHS)] * x.shape[1], len(_LOG_RATIOS))
    constant = prior - 0.5 * np.log(variances).sum(axis=2)
    return _Lattice(vectors.transpose(0, 2, 1).copy(), 1 / variances, constant, shape)


def _log_normal(x: Floats, mean: float, sd: float) -> Floats:
    return -0.5 * np.square((x - mean) / sd) - np.log(sd * np.sqrt(2 * np.pi))


def log_evidence(
    loop: Floats,
    kernel: Literal["squared-exponential", "neural-network"],
    with_time: bool,
    blur: float = 0.0,
) -> float:
    """At the most probable hyperparameters, with a Laplace correction; up to a shared constant.

    The signal's variance is integrated out. `blur` is the sd of white noise to reckon with.
    """
    lattice = _lattice(kernel, with_time)
    power = np.square(lattice.vectors @ loop) + blur**2 + 1e-30
    misfit = (lattice.precisions @ power[:, :, None])[:, :, 0]
    surface = (lattice.constant - len(loop) / 2 * np.log(misfit)).reshape(lattice.shape)
    peak = np.unravel_index(surface.argmax(), surface.shape)
    centre = np.clip(peak, 1, np.array(surface.shape) - 2)
    near = surface[tuple(slice(i - 1, i + 2) for i in centre)]
    steps = [
        *[_LOG_LENGTHS[1] - _LOG_LENGTHS[0]] * (near.ndim - 1),
        _LOG_RATIOS[1] - _LOG_RATIOS[0],
    ]
    unit = np.eye(near.ndim, dtype=int)

    def bend(a: np.ndarray, b: np.ndarray) -> float:
        if a @ b:
            return 2 * near[(1,) * near.ndim] - near[*(1 + a)] - near[*(1 - a)]
        across = near[*(1 + a - b)] + near[*(1 - a + b)]
        return (across - near[*(1 + a + b)] - near[*(1 - a - b)]) / 4

    hessian = np.array([[bend(a, b) for a in unit] for b in unit]) / np.outer(steps, steps)
    # No direction is flatter than the widest prior.
    curvatures = np.linalg.eigvalsh(hessian).clip(1 / 25)
    return float(surface[peak] + 0.5 * np.log(2 * np.pi / curvatures).sum())
