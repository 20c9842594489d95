"""What every classifier of successes shares: its inputs, and its belief."""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np

from slgui.api import Dataset, Floats, InputError, Posterior
from slgui_plugins.transfer.inputs import Stack

FARTHEST = 10.0
"""Inputs are cut off this many standard deviations out, beyond which a network's steps diverge."""


class Examples:
    """Conditions beside their task's descriptors, standardised, and whether each succeeded.

    The scale is that of the history, or of the task's own results if there is none.
    """

    def __init__(self, data: Dataset) -> None:
        if data.threshold is None:
            raise InputError("This model needs an objective with the goal 'success'.")
        stack = Stack.of(data)
        descriptors = np.nan_to_num(stack.descriptors)
        self._own = descriptors[-1]
        earlier = np.hstack([stack.x, descriptors[stack.task]])
        training = earlier if len(earlier) else self._joined(data.x)
        self._centre = training.mean(axis=0)
        self._scale = np.where(np.ptp(training, axis=0) > 0, training.std(axis=0), 1.0)
        self.earlier, self.task = self._scaled(earlier), stack.task
        self.earlier_success, self.success = stack.y >= data.threshold, data.y >= data.threshold
        y = np.concatenate([stack.y, data.y])
        sides = (y[y < data.threshold], y[y >= data.threshold])
        self.typical = [float(side.mean()) if len(side) else data.threshold for side in sides]
        """The mean result of a failure, and of a success."""

    def _joined(self, x: Floats) -> Floats:
        return np.hstack([x, np.broadcast_to(self._own, (len(x), len(self._own)))])

    def _scaled(self, rows: Floats) -> Floats:
        return ((rows - self._centre) / self._scale).clip(-FARTHEST, FARTHEST)

    def inputs(self, x: Floats) -> Floats:
        """Rows of the new task, as the classifier sees them."""
        return self._scaled(self._joined(x))


class OwnScaleExamples(Examples):
    """Each task's numbers on that task's own scale, as in the code of Shekar et al.

    Descriptors do not vary within a task, so they all become zero. The new task's scale is that
    of its first `shots` results, and the history's until it has so many.
    """

    def __init__(self, data: Dataset, shots: int) -> None:
        super().__init__(data)
        self._numbers = np.flatnonzero([f.kind in ("number", "fraction") for f in data.features])
        self._width = len(data.features)
        self._first = super().inputs(data.x[:shots] if len(data.x) >= shots else data.x[:0])
        for task in np.unique(self.task):
            rows = self.earlier[self.task == task]
            self.earlier[self.task == task] = self._rescaled(rows, rows)

    def _rescaled(self, rows: Floats, by: Floats) -> Floats:
        rows, by = rows.copy(), by[:, self._numbers]
        rows[:, self._width :] = 0
        if len(by):
            scale = np.where(np.ptp(by, axis=0) > 0, by.std(axis=0), 1.0)
            rows[:, self._numbers] = (rows[:, self._numbers] - by.mean(axis=0)) / scale
        return rows.clip(-FARTHEST, FARTHEST)

    def inputs(self, x: Floats) -> Floats:
        return self._rescaled(super().inputs(x), self._first)


class ClassPosterior(Posterior):
    """Knows only the chance of a success; the expected value lies between the typical results."""

    def __init__(
        self, candidates: Floats, examples: Examples, classify: Callable[[Floats], Floats]
    ) -> None:
        self.candidates, self._examples, self._classify = candidates, examples, classify
        self._chance = self._chances(candidates)
        self.mean, self.sd = self._moments(self._chance)

    def _chances(self, x: Floats) -> Floats:
        parts = [x[start : start + 4096] for start in range(0, len(x), 4096)]
        return np.concatenate([[], *(self._classify(self._examples.inputs(p)) for p in parts)])

    def _moments(self, chance: Floats) -> tuple[Floats, Floats]:
        low, high = self._examples.typical
        spread = np.sqrt((chance * (1 - chance)).clip(1e-6))
        return low + chance * (high - low), (high - low or 1.0) * spread

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        return self._moments(self._chances(x))

    def chance(self, threshold: float) -> Floats:
        return self._chance

    def vote(self, threshold: float) -> Floats:
        return self._chance

    def assume(self, index: int, value: float | None = None) -> Self:
        """Candidates near an awaited one lean to its likelier class, so a batch moves on."""
        after = copy(self)
        after.sd = super().assume(index).sd
        near = 1 - (after.sd / self.sd.clip(1e-300)) ** 2
        middle = sum(self._examples.typical) / 2
        success = self._chance[index] > 0.5 if value is None else value >= middle
        after._chance = self._chance + near * (success - self._chance)
        if value is not None:
            after.mean = self._moments(after._chance)[0]
        return after
