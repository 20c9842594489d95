"""Regression trees as scikit-learn's forest grows them by default, compiled by numba.

Each sees a bootstrap sample and is grown in full, by the best squared-error split over all
columns. A tree's nodes are rows of `column` (-1 at a leaf), `value` (the threshold, or a leaf's
prediction) and `left` (the right child comes next).
"""

import numpy as np
from numba import njit

from slgui.api import Floats, Ints


@njit(cache=True, nogil=True)
def grow(
    x: Floats,
    y: Floats,
    order: Ints,
    weight: Ints,
    luck: Floats,
    column: Ints,
    value: Floats,
    left: Ints,
) -> None:
    """Fill the nodes. `x` and `order`, its argsort, are (d, n); `weight` is (trees, n)."""
    width, count = x.shape
    rows = np.empty((width, count + 1), np.uint32)
    spare = np.empty(count, np.uint32)
    spans = np.empty((2 * count, 2), np.intp)
    goes_left = np.empty(count, np.uint8)
    for tree in range(len(weight)):
        w = weight[tree]
        size = 0
        for j in range(width):
            size = 0
            for row in order[j]:
                rows[j, size] = row
                size += w[row] > 0
        spans[0, 0], spans[0, 1] = 0, size
        node, nodes = 0, 1
        while node < nodes:
            start, stop = spans[node, 0], spans[node, 1]
            mass, total, pure = 0.0, 0.0, True
            for i in range(start, stop):
                row = rows[0, i]
                mass += w[row]
                total += w[row] * y[row]
                pure &= y[row] == y[rows[0, start]]
            mean = total / mass
            best, chosen, cut, ties = -1.0, -1, 0, 0
            draw = luck[tree, node]
            for j in range(0 if pure else width):
                gain, at = -1.0, 0
                below, excess = 0.0, 0.0
                for i in range(start, stop - 1):
                    row = rows[j, i]
                    below += w[row]
                    excess += w[row] * (y[row] - mean)
                    if x[j, rows[j, i + 1]] > x[j, row] + 1e-7:
                        here = excess * excess / (below * (mass - below))
                        if here > gain:
                            gain, at = here, i + 1
                if gain < 0 or gain < best * (1 - 1e-10):
                    continue
                # Columns that split equally well are equally likely: one draw, rescaled each time.
                ties = 1 if gain > best * (1 + 1e-10) else ties + 1
                draw *= ties
                if draw < 1:
                    best, chosen, cut = gain, j, at
                draw -= int(draw)
            column[tree, node], value[tree, node] = chosen, mean
            if chosen >= 0:
                value[tree, node] = (
                    x[chosen, rows[chosen, cut - 1]] + x[chosen, rows[chosen, cut]]
                ) / 2
                for i in range(start, stop):
                    goes_left[rows[chosen, i]] = i < cut
                for j in range(width):
                    low, high = start, 0
                    for i in range(start, stop):
                        row = rows[j, i]
                        rows[j, low] = spare[high] = row
                        low += goes_left[row]
                        high += 1 - goes_left[row]
                    for i in range(high):
                        rows[j, low + i] = spare[i]
                left[tree, node] = nodes
                spans[nodes, 0], spans[nodes, 1] = start, cut
                spans[nodes + 1, 0], spans[nodes + 1, 1] = cut, stop
                nodes += 2
            node += 1


@njit(cache=True, nogil=True)
def descend(x: Floats, column: Ints, value: Floats, left: Ints, out: Floats) -> None:
    """Each tree's prediction, `out` (trees, m), for `x` (d, m).

    All rows go down a tree together, which needs no unpredictable branch.
    """
    count = x.shape[1]
    rows = np.empty(count, np.uint32)
    spare = np.empty(count, np.uint32)
    spans = np.empty((column.shape[1], 2), np.intp)
    for tree in range(len(column)):
        for i in range(count):
            rows[i] = i
        spans[0, 0], spans[0, 1] = 0, count
        node, nodes = 0, 1
        while node < nodes:
            start, stop = spans[node, 0], spans[node, 1]
            here, threshold = rows[start:stop], value[tree, node]
            if column[tree, node] < 0:
                for row in here:
                    out[tree, row] = threshold
            else:
                values = x[column[tree, node]]
                low, high = np.uint64(0), np.uint64(0)
                for row in here:
                    here[low] = spare[high] = row
                    low += np.uint64(values[row] <= threshold)
                    high += np.uint64(values[row] > threshold)
                for k in range(high):
                    here[low + k] = spare[k]
                child, cut = left[tree, node], start + np.intp(low)
                spans[child, 0], spans[child, 1] = start, cut
                spans[child + 1, 0], spans[child + 1, 1] = cut, stop
                nodes += 2
            node += 1
