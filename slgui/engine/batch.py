"""Plans a live campaign's next batch: finds the candidates, and hands them to the planner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from slgui.core.design import Design
from slgui.core.experiment import PENDING, Conditions, Experiment
from slgui.core.value import Floats, Mask
from slgui.engine.candidates.listing import listing
from slgui.engine.candidates.sampling import Sampler
from slgui.engine.encoding import Encoding, row_keys
from slgui.engine.evidence import Evidence, Pool, conditions_table
from slgui.engine.planner import Planner, Proposal

SAMPLED = 5000
NEIGHBOURS = 1500
REACHES = (0.2, 0.07, 0.02)
_SEEDS = 16


@dataclass(frozen=True)
class Suggestion:
    conditions: Conditions
    predicted: dict[str, tuple[float, float]]
    reason: str


@dataclass(frozen=True, eq=False)
class _Candidates:
    table: pd.DataFrame
    keys: np.ndarray
    pool: Pool


class BatchPlanner:
    """For one design, encoding and candidate table; a listed space is encoded only once."""

    def __init__(self, planner: Planner, encoding: Encoding, table: pd.DataFrame | None) -> None:
        self.planner, self.encoding = planner, encoding
        self.design: Design = planner.design
        listed = listing(self.design, table)
        self._listed = None if listed is None else self._candidates(listed)

    def plan(
        self, experiments: Sequence[Experiment], evidence: Evidence, count: int, budget: int | None
    ) -> list[Suggestion]:
        taken = taken_keys(self.design, experiments)
        pending = conditions_table(self.design, [e for e in experiments if e.status in PENDING])

        def propose(candidates: _Candidates, count: int) -> tuple[Proposal, Mask]:
            pool, keys = self._with_pending(candidates, pending)
            rows = pd.Series(np.arange(len(keys)), keys)
            awaited = rows[~rows.index.duplicated()].loc[row_keys(pending, self.design)].tolist()
            available = ~np.isin(keys, taken) & ~rows.index.duplicated()
            return self.planner.propose(
                pool, available, evidence, count, awaited, budget
            ), available

        if (candidates := self._listed) is None:
            rng = np.random.default_rng([self.planner.seed, len(experiments), 1])
            sampler = Sampler(self.design, rng)
            candidates = self._candidates(sampler.sample(max(SAMPLED, 20 * count)))
            leaders = self._leaders(experiments)
            for reach in REACHES:
                proposal, _ = propose(candidates, min(_SEEDS, max(4, count)))
                if proposal.merit is None:
                    break
                seeds = candidates.table.iloc[proposal.picks]
                # The best results are seeds too, at the batch's own per-batch settings.
                shared = [c for p in self.design.parameters if p.per_batch for c in p.columns]
                near = leaders.assign(**{c: seeds[c].iloc[0] for c in shared if c in seeds})
                more = sampler.around(pd.concat([seeds, near]), NEIGHBOURS, reach)
                candidates = self._candidates(
                    pd.concat([candidates.table, more], ignore_index=True)
                )
        proposal, available = propose(candidates, count)
        rows = candidates.table.iloc[proposal.picks].to_dict("records")
        return [
            Suggestion(
                {str(column): value for column, value in row.items()},
                self._predicted(proposal, pick),
                _reason(proposal, pick, available),
            )
            for row, pick in zip(rows, proposal.picks, strict=True)
        ]

    def _candidates(self, table: pd.DataFrame) -> _Candidates:
        pool = Pool.of(self.design, self.encoding, table)
        return _Candidates(table, row_keys(table, self.design), pool)

    def _with_pending(
        self, candidates: _Candidates, pending: pd.DataFrame
    ) -> tuple[Pool, np.ndarray]:
        """A pending experiment that is no candidate, such as one added by hand, still counts."""
        strangers = pending[~np.isin(row_keys(pending, self.design), candidates.keys)]
        if strangers.empty:
            return candidates.pool, candidates.keys
        table = pd.concat(
            [candidates.table, strangers[candidates.table.columns]], ignore_index=True
        )
        both = self._candidates(table)
        return both.pool, both.keys

    def _leaders(self, experiments: Sequence[Experiment]) -> pd.DataFrame:
        """The conditions of the few best results for each objective, where the design has them."""
        leaders: list[Experiment] = []
        for objective in self.design.measured_objectives:
            known = [
                e for e in experiments if e.status == "measured" and objective.name in e.results
            ]
            values = np.array([e.results[objective.name].value for e in known])
            leaders += [known[index] for index in np.argsort(-objective.merit(values))[:3]]
        table = conditions_table(self.design, leaders)[
            list(self.design.controlled_columns)
        ].dropna()
        for parameter in self.design.parameters:
            if parameter.kind == "choice" and parameter.controlled:
                table = table[table[parameter.name].isin(parameter.values)]
        return table

    def _predicted(self, proposal: Proposal, pick: int) -> dict[str, tuple[float, float]]:
        return {
            objective.name: (
                objective.sign * float(belief.mean[pick]),
                float(np.hypot(belief.sd[pick], belief.noise)),
            )
            for objective in self.design.measured_objectives
            if (belief := proposal.posteriors.get(objective.name))
        }


def taken_keys(design: Design, experiments: Sequence[Experiment]) -> np.ndarray:
    """The conditions that may not be suggested again. Only a lost experiment frees its own."""
    standing = [experiment for experiment in experiments if experiment.status != "lost"]
    return row_keys(conditions_table(design, standing), design)


def _reason(proposal: Proposal, pick: int, available: Mask) -> str:
    if proposal.merit is None:
        return "Explores: chosen without a model, to cover the space."

    def above(values: Floats) -> float:
        return float((values[available] <= values[pick]).mean())

    promise, doubt = above(proposal.merit.mean), above(proposal.merit.sd)
    rank = f"predicted in the best {max(1, round(100 * (1 - promise)))}% of the candidates"
    if promise >= 0.9 and doubt < 0.5:
        return f"Exploits: {rank}, and the model is fairly sure."
    if promise >= 0.9:
        return f"Exploits and explores: {rank}, and uncertain enough to be better still."
    if doubt >= 0.5:
        return f"Explores: more uncertain than {min(99, round(100 * doubt))}% of the candidates."
    return f"Balances the goals and the rest of the batch: {rank}."
