"""The default model of a campaign that has history."""

from dataclasses import asdict, replace
from typing import ClassVar

import numpy as np

from slgui.api import Dataset, Fitting, Floats, Model, Posterior, Settings
from slgui_plugins.models.gp import GaussianProcess
from slgui_plugins.transfer.graded import GradedPosterior, step_latent, steps_passed
from slgui_plugins.transfer.inputs import Coordinates, Stack, history_key, kinship
from slgui_plugins.transfer.latent import Rows
from slgui_plugins.transfer.lesson import Lesson, learn
from slgui_plugins.transfer.measured import (
    MeasuredPosterior,
    frame,
    measured_latent,
    standardise_tasks,
)

MOST_GRADES = 6
"""A finer scale is treated as a measured value."""
JUDGED_FROM, LEAST_SKILL = 30, 0.15
"""Results are left out if there are this many, and they do not even predict each other."""
HEDGED_FROM = 4
HEAD_START = 40
"""The results of its own that a fully trusted history is worth to a search."""
VERSION = 1
"""Part of the name that lessons are kept under: raise it when their meaning changes."""


class MultiTask(Model):
    name = "multi-task"
    title = "Learn from history"
    help = "Starts from what earlier campaigns have in common, and learns how far to trust each."
    supports: ClassVar[frozenset[str]] = frozenset({"values", "success", "history"})

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._alone = GaussianProcess()
        self._schooling: _Schooling | None = None

    def fit(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior:
        posterior = None
        if data.history:
            own = None if data.descriptors is None else data.descriptors.tolist()
            key = f"{self.name} {history_key(data, own, VERSION)}"
            if self._schooling is None or self._schooling.key != key:
                self._schooling = _Schooling(data, key, fitting)
            posterior = self._schooling.posterior(data, candidates, fitting)
        own_only = replace(data, history=())
        if posterior is None:
            if len(data.y):
                posterior = self._alone.fit(own_only, candidates, fitting)
            else:
                posterior = _Blank(data, candidates)
            posterior.trust = dict.fromkeys((task.name for task in data.history), 0.0)
        elif isinstance(posterior, MeasuredPosterior) and len(data.y) >= HEDGED_FROM:
            posterior.alone = self._alone.fit(own_only, candidates, fitting)
        return posterior


class _Schooling:
    """The lessons of one history: one for a measured value, or one for each step of a grade."""

    def __init__(self, data: Dataset, key: str, fitting: Fitting) -> None:
        self.key = key
        self._grades = data.grades if data.grades and len(data.grades) <= MOST_GRADES else None
        self._placed: tuple[Floats, list[Rows]] | None = None
        if key not in fitting.kept:
            fitting.kept[key] = self._study(data, fitting)
        kept = fitting.kept[key]
        self._tasks = tuple(data.history[index] for index in kept["tasks"])
        if self._tasks:
            self._take(replace(data, history=self._tasks))
            self._lessons = [
                Lesson(*(kept[f"{name} {step}"] for name in Lesson.__dataclass_fields__))
                for step in range(len(self._grades) - 1 if self._grades else 1)
            ]

    def _take(self, data: Dataset) -> None:
        self._stack = stack = Stack.of(data)
        self._coordinates = Coordinates(data.features, stack.x)
        self._y, self._means, self._scales = standardise_tasks(stack.y, stack.task)

    def _study(self, data: Dataset, fitting: Fitting) -> dict[str, np.ndarray]:
        tasks = np.flatnonzero([len(task.y) for task in data.history])
        for _ in range(2):
            if not len(tasks):
                return {"tasks": tasks}
            self._take(replace(data, history=tuple(data.history[index] for index in tasks)))
            lessons, studied = self._learn(fitting), tasks
            rows = np.bincount(self._stack.task)
            skill = np.fmax.reduce([lesson.skill for lesson in lessons])
            # Several steps are several chances to seem skilful by luck.
            luck = (1.5 if len(lessons) > 1 else 1) * 2 / np.sqrt(rows.sum())
            if rows.sum() >= JUDGED_FROM and not skill[-1] >= max(LEAST_SKILL, luck):
                return {"tasks": tasks[:0]}
            noise = (rows >= JUDGED_FROM) & (skill[:-1] < LEAST_SKILL)
            if not noise.any():
                break
            tasks = tasks[~noise]
        arrays = {
            f"{k} {i}": v for i, lesson in enumerate(lessons) for k, v in asdict(lesson).items()
        }
        return {"tasks": studied, **arrays}

    def _learn(self, fitting: Fitting) -> list[Lesson]:
        stack, coordinates, progress = self._stack, self._coordinates, fitting.progress
        z, kin = coordinates(stack.x), kinship(stack.descriptors)
        if not self._grades:
            progress.report(0, 0, "Learning from the history")
            return [learn(coordinates, z, self._y, stack.task, kin, False, progress)]
        passed, lessons = steps_passed(self._grades, stack.y), []
        for step in range(count := len(self._grades) - 1):
            progress.report(step, count, "Learning from the history")
            rows, sign = passed >= step, np.where(passed > step, 1.0, -1.0)
            lessons.append(
                learn(coordinates, z[rows], sign[rows], stack.task[rows], kin, True, progress)
            )
        return lessons

    def _place(self, x: Floats, kind: type = np.float64) -> list[Rows]:
        def placed(x: Floats) -> list[Rows]:
            z: np.ndarray = self._coordinates(x).astype(kind, order="C")
            return [Rows.of(lesson, z, self._coordinates.group) for lesson in self._lessons]

        if (undiluted := self._coordinates.undiluted(x)) is None:
            return placed(x)
        # A new component may make another material of a mixture, or may only dilute it.
        return list(map(Rows.halfway_to, placed(x), placed(undiluted)))

    def posterior(self, data: Dataset, candidates: Floats, fitting: Fitting) -> Posterior | None:
        """None if the history is of no use."""
        if not self._tasks:
            return None
        if self._placed is None or self._placed[0] is not candidates:
            self._placed = candidates, self._place(candidates, np.float32)
        known, pool, lessons = self._place(data.x), self._placed[1], self._lessons
        posterior: Posterior
        if self._grades:
            passed, latents = steps_passed(self._grades, data.y), []
            for step, lesson in enumerate(lessons):
                rows, sign = passed >= step, np.where(passed > step, 1.0, -1.0)
                group = self._coordinates.group
                latents.append(
                    step_latent(lesson, group, known[step][rows], sign[rows], pool[step])
                )
            posterior = GradedPosterior(self._grades, candidates, latents, self._place)
        else:
            centre, scale, level = frame(self._means, self._scales, data.y)
            y = (data.y - centre) / scale
            found = measured_latent(
                lessons[0], self._coordinates, known[0], y, level, pool[0], fitting.progress
            )
            if found is None:
                return None
            latents = [found[0]]
            posterior = MeasuredPosterior(candidates, *found, centre, scale, self._place)
        trust = np.mean([a.trust(b.shares) for a, b in zip(latents, lessons, strict=True)], axis=0)
        posterior.trust = dict.fromkeys((task.name for task in data.history), 0.0)
        posterior.trust |= {t.name: float(v) for t, v in zip(self._tasks, trust, strict=True)}
        familiar = self._coordinates.familiar
        posterior.head_start = HEAD_START * familiar * float(trust.sum().clip(0, 1))
        return posterior


class _Blank(Posterior):
    """With no result and a useless history, nothing tells one candidate from another."""

    def __init__(self, data: Dataset, candidates: Floats) -> None:
        y = np.concatenate([task.y for task in data.history])
        self._level, self._spread = float(y.mean()), float(y.std()) or 1.0
        super().__init__(candidates)

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        return np.full(len(x), self._level), np.full(len(x), self._spread)
