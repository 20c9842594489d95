"""The one back-test loop: the live planner, with an oracle in place of the bench."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from slgui.api import Posterior, Task
from slgui.core.progress import Progress
from slgui.core.value import Floats, Ints, Mask
from slgui.engine.evidence import Evidence, Pool
from slgui.engine.planner import Planner


class Oracle:
    """Holds the answers of one run. The only way to one is a query, and each is counted."""

    def __init__(self, answers: Floats | Callable[[Ints], Floats]) -> None:
        """`answers` is (m,) or (m, objectives), or a function that gives them for some rows."""
        self._answer = answers if callable(answers) else answers.__getitem__
        self._picks: list[int] = []

    def query(self, rows: Sequence[int]) -> Floats:
        """(rows, objectives)."""
        self._picks += rows
        return np.reshape(self._answer(np.array(rows, np.intp)), (len(rows), -1))

    @property
    def picks(self) -> Ints:
        """The rows asked for so far, in order."""
        return np.array(self._picks, np.intp)


@dataclass(frozen=True, eq=False, slots=True)
class Round:
    """What the planner knew between two batches. Valid only until the loop goes on."""

    planner: Planner
    pool: Pool
    evidence: Evidence
    available: Mask
    posteriors: Mapping[str, Posterior] = field(default_factory=dict)
    """Those that the planner fitted to pick the next batch; none after the last."""

    @property
    def spent(self) -> int:
        return len(self.evidence.y)

    def belief(self, column: int = 0) -> Posterior:
        """About one objective, negated if it is minimised; fitted now if the planner did not."""
        objective = self.planner.design.objectives[column]
        if objective.name in self.posteriors:
            return self.posteriors[objective.name]
        learner = self.planner.learner
        return learner.fit(objective, learner.dataset(self.evidence, column), self.pool.x)


def play(
    planner: Planner,
    pool: Pool,
    oracle: Oracle,
    budget: int,
    batch: int = 1,
    *,
    start: Sequence[int] = (),
    history: Mapping[str, tuple[Task, ...]] | None = None,
    descriptors: Floats | None = None,
    progress: Progress | None = None,
) -> Iterator[Round]:
    """Spend `budget` queries, yielding a `Round` before each batch and one after the last.

    The rows of `start` are queried first, and count. The picks are then in `oracle.picks`.
    """
    progress, history = progress or Progress(), history or {}
    budget = max(min(budget, len(pool.x)), len(start))
    x, y = np.empty((budget, pool.x.shape[1])), np.empty((budget, len(planner.design.objectives)))
    available = np.ones(len(pool.x), bool)
    spent, rows = 0, [int(row) for row in start]
    while True:
        progress.check()
        if rows:
            new = slice(spent, spent := spent + len(rows))
            x[new], y[new], available[rows] = pool.x[rows], oracle.query(rows), False
        evidence = Evidence(x[:spent], y[:spent], history=history, descriptors=descriptors)
        if spent == budget:
            yield Round(planner, pool, evidence, available)
            return
        count = min(batch, budget - spent)
        proposal = planner.propose(pool, available, evidence, count, budget=budget)
        yield Round(planner, pool, evidence, available, proposal.posteriors)
        rows = proposal.picks


def run_seed(seed: int, *path: int) -> int:
    """The seed of one run of a study. Studies with neighbouring seeds share no run."""
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1)[0])
