"""Smoothing and peaks as scipy.signal gives them, whose import alone takes most of a second."""

from functools import cache

import numpy as np

from slgui.api import Floats, Ints


@cache
def _cubic(half: int) -> Floats:
    """Turns the points of a window into their least-squares cubic."""
    powers = np.vander(np.linspace(-1, 1, 2 * half + 1), 4)
    return np.linalg.qr(powers)[0]


def savitzky_golay(y: Floats, half: int) -> Floats:
    """By cubics over `half` points to either side."""
    basis = _cubic(half)
    first, last = (basis @ (end @ basis) for end in (y[: len(basis)], y[-len(basis) :]))
    middle = np.convolve(y, basis @ basis[half], "valid")
    return np.concatenate([first[:half], middle, last[-half:]])


def prominent_peaks(y: Floats, least: float) -> tuple[Ints, Floats]:
    """The peaks that stand at least so far above the higher of their two bases, and how far."""
    moves = np.flatnonzero(np.diff(y))
    rising = y[moves + 1] > y[moves]
    turns = np.flatnonzero(rising[:-1] & ~rising[1:])
    tops = (moves[turns] + 1 + moves[turns + 1]) // 2
    heights, valleys = y[tops].tolist(), np.minimum.reduceat(y, np.r_[0, tops]).tolist()
    left, right = _bases(heights, valleys), _bases(heights[::-1], valleys[::-1])[::-1]
    prominences = y[tops] - np.maximum(left, right)
    return tops[prominences >= least], prominences[prominences >= least]


def _bases(heights: list[float], valleys: list[float]) -> list[float]:
    """For each peak, the lowest point since the last higher one."""
    bases: list[float] = []
    higher: list[tuple[float, float]] = []
    for height, base in zip(heights, valleys, strict=False):
        while higher and higher[-1][0] <= height:
            base = min(base, higher.pop()[1])
        higher.append((height, base))
        bases.append(base)
    return bases
