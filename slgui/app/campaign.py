"""`Campaign`: what the window, the command line and Python all work with."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from slgui.app import designs
from slgui.app.prediction import Predictor, with_past_levels
from slgui.app.suggesting import Suggester
from slgui.app.tables import read_candidates, write_table
from slgui.core.design import Design
from slgui.core.errors import InputError
from slgui.core.experiment import Experiment
from slgui.core.objective import Objective
from slgui.core.parameters import Mixture, tidy
from slgui.core.progress import Progress
from slgui.core.text import number_text, with_unit
from slgui.engine.evidence import conditions_table, results_matrix
from slgui.storage.campaign_file import LogEntry
from slgui.storage.record import Change, Record
from slgui.storage.sheets.results import bound_header
from slgui.storage.store import Store, undo_stacks

if TYPE_CHECKING:
    from slgui.app.candidates import CandidatesPreview
    from slgui.app.importing import Preview
    from slgui.app.insight import Insight

__all__ = ["Campaign", "Change", "LogEntry", "Record", "batch_table", "experiments_table"]

FilePath = str | PathLike[str]


class Campaign:
    """A campaign file. Every change is saved at once, and there is nothing to close."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).absolute()
        self.store = Store(self.path)
        self._suggester = Suggester(self.store)

    @classmethod
    def create(
        cls,
        path: FilePath,
        specification: FilePath | Mapping[str, Any] | Design,
        tables: Mapping[str, pd.DataFrame | None] | None = None,
        experiments: Sequence[Experiment] = (),
    ) -> Self:
        """A new campaign; an existing file is never overwritten.

        `tables` ("candidates", "replay") and `experiments` are stored with it. Experiments with an
        empty id are given one.
        """
        design, candidates = _specified(specification)
        tables = {"candidates": candidates, **(tables or {})}
        design = designs.checked(design, tables.get("candidates"))
        campaign = cls(path)
        with campaign.store.change("Created the campaign", create=True) as change:
            change.put_design(design)
            for name, table in tables.items():
                if table is not None:
                    change.put_table(name, table)
            change.put_experiments(experiments)
        return campaign

    @classmethod
    def from_table(
        cls,
        path: FilePath,
        table: FilePath | pd.DataFrame,
        *,
        maximize: str | Sequence[str] = (),
        minimize: str | Sequence[str] = (),
        inputs: Sequence[str] | None = None,
        replay: bool = False,
        answers: Mapping[str, str] | None = None,
    ) -> "Campaign":
        """A new campaign with the design that a sheet implies.

        Filled rows become results, and the others the candidates. With `replay`, all rows are
        candidates, and an instrument answers from the table.
        """
        from slgui.app.inference import create_from_inference, infer
        from slgui.app.replay import create_replay_from

        goals = [
            Objective.parse({"name": name, "goal": goal})
            for goal, names in (("minimize", minimize), ("maximize", maximize))
            for name in ([names] if isinstance(names, str) else names)
        ]
        found = infer(table, goals, inputs, every_column=replay, answers=answers)
        return (create_replay_from if replay else create_from_inference)(path, found)

    @classmethod
    def open(cls, path: FilePath) -> Self:
        campaign = cls(path)
        campaign.record()
        return campaign

    def record(self) -> Record:
        """The whole state now, with whatever other programs have changed."""
        return self.store.record()

    def change(self, what: str) -> AbstractContextManager[Change]:
        """One logged, undoable change: saved when the block ends, and void if it raises."""
        return self.store.change(what)

    @property
    def design(self) -> Design:
        return self.record().design

    def set_design(
        self, specification: FilePath | Mapping[str, Any] | Design, drop_candidates: bool = False
    ) -> None:
        """Go on under another design. Every result is kept.

        So is the table of candidates, unless it is dropped or the specification names another.
        """
        record, (design, candidates) = self.record(), _specified(specification)
        tables = {} if candidates is None else {"candidates": candidates}
        designs.change_design(
            self.store, record, design, {"candidates": None} if drop_candidates else tables
        )

    def add_candidates(
        self,
        source: FilePath | pd.DataFrame,
        replace: bool = False,
        answers: Mapping[str, str] | None = None,
    ) -> "CandidatesPreview":
        """Add rows to the table of candidates, or put them in its place."""
        from slgui.app.candidates import preview_candidates, save_candidates

        given = {"listed": "replace" if replace else "keep", **(answers or {})}
        return save_candidates(self, preview_candidates(self.record(), source, given))

    def plan(
        self, count: int = 1, progress: Progress | None = None, budget: int | None = None
    ) -> list[Experiment]:
        """Plan and record a batch. It is smaller than `count` if the candidates run out."""
        return self._suggester.suggest(count, progress or Progress(), budget)

    def suggest(
        self, count: int = 1, progress: Progress | None = None, out: FilePath | None = None
    ) -> pd.DataFrame:
        """`plan`, as a sheet to fill in: `id`, the parameters, and an empty column per result.

        With `out` it is also written to that file, and is recorded only if that succeeds.
        """
        design = self.design

        def write(batch: list[Experiment]) -> None:
            if out:
                write_table(batch_table(design, batch), out)

        self.require_spare(out)
        batch = self._suggester.suggest(count, progress or Progress(), None, write)
        return batch_table(self.design, batch)

    def write_sheet(self, table: pd.DataFrame, path: FilePath) -> None:
        """Write a table for Excel, but never over results that are not recorded yet."""
        self.require_spare(path)
        write_table(table, path, for_excel=True)

    def require_spare(self, path: FilePath | None) -> None:
        """Refuse a file to write to, if it holds results that this campaign still awaits."""
        if path and Path(path).is_file():
            from slgui.app.importing import awaited_results

            if ids := awaited_results(self.record(), path):
                raise InputError(
                    f"'{path}' holds results that are not recorded yet, such as that of {ids[0]}. "
                    "Add them first, or choose another name."
                )

    def add_results(
        self,
        source: FilePath | pd.DataFrame,
        answers: Mapping[str, str] | None = None,
        *,
        correct: bool = False,
    ) -> "Preview":
        """Record a sheet, whole or not at all. `correct` lets it replace recorded values."""
        from slgui.app.importing import add_results

        found = add_results(self, source, answers, correct=correct)
        for caution in found.cautions:
            warnings.warn(caution, stacklevel=2)
        return found

    def add_history(self, source: FilePath | pd.DataFrame, **options: Any) -> Any:
        """Copy in an earlier campaign or table, for the model to learn from."""
        from slgui.app.transfer.history import add_history

        return add_history(self, source, **options)

    def run(
        self, budget: int, batch: int = 1, progress: Progress | None = None, **options: Any
    ) -> int:
        """Plan and measure on the campaign's instrument until `budget` results stand."""
        from slgui.app.running import run

        return run(self, budget, batch, progress, **options)

    def worklist(
        self,
        format: str,
        out: FilePath,
        settings: Mapping[str, Any] | None = None,
        batch: int | None = None,
        **layout: Any,
    ) -> pd.DataFrame:
        """Write the files that make the planned experiments into `out`; returns the transfers."""
        from slgui.app.robots.worklists import write_worklist

        return write_worklist(self, format, out, settings or {}, batch, layout)

    def predict(self, table: FilePath | pd.DataFrame) -> pd.DataFrame:
        """For each row, `<objective>_mean` and `<objective>_sd` of a new measurement."""
        record = self.record()
        conditions = read_candidates(table, with_past_levels(record))
        predictions = Predictor(record).predict(conditions)
        if isinstance(table, pd.DataFrame) and len(table) == len(predictions):
            predictions.index = table.index
        return predictions

    def insight(self) -> "Insight":
        """Cross-validation, importance, slices, suspected outliers and advice on stopping."""
        from slgui.app.insight import Insight

        return Insight(self.record())

    def report(self, path: FilePath, progress: Progress | None = None) -> Path:
        """Write a report, as a .html page or .pdf slides."""
        from slgui.app.report import write_report

        return write_report(self, path, progress)

    def experiments(self) -> pd.DataFrame:
        """Every experiment: `id`, `status`, parameters, objectives, and what else is recorded."""
        record = self.record()
        return experiments_table(record.design, record.experiments)

    def undo(self, seen: int | None = None) -> LogEntry:
        """Undo the newest change; refused if the record's `seq` is no longer `seen`."""
        return self.store.revert(redo=False, seen=seen)

    def redo(self, seen: int | None = None) -> LogEntry:
        return self.store.revert(redo=True, seen=seen)

    def log(self) -> pd.DataFrame:
        """Every change: what, when and who."""
        entries = self.record().log
        times = [entry.time.astimezone().isoformat(" ", "seconds") for entry in entries]
        return pd.DataFrame(
            {"time": times, "who": [e.who for e in entries], "what": [e.what for e in entries]}
        )


def _specified(
    specification: FilePath | Mapping[str, Any] | Design,
) -> tuple[Design, pd.DataFrame | None]:
    if isinstance(specification, Design):
        return specification, None
    from slgui.app.specification import read_specification

    return read_specification(specification)


def undoable(record: Record) -> tuple[LogEntry | None, LogEntry | None]:
    """The changes that undo and redo would revert."""
    done, undone = undo_stacks(record.log)
    return done[-1][1] if done else None, undone[-1][1] if undone else None


def batch_table(design: Design, experiments: Sequence[Experiment]) -> pd.DataFrame:
    table = conditions_table(design, experiments)
    results = pd.DataFrame(
        results_matrix(design, experiments, table), columns=[o.name for o in design.objectives]
    )
    ids = pd.DataFrame({"id": [e.id for e in experiments]}, dtype=str)
    return pd.concat([ids, as_in_sheets(design, table), results], axis=1)


def as_in_sheets(design: Design, conditions: pd.DataFrame) -> pd.DataFrame:
    """With percentages for the mixtures that are shown so."""
    shown = (p for p in design.parameters if p.kind == "mixture" and p.percent)
    columns = [column for p in shown for column in p.columns if column in conditions]
    return conditions.assign(**{c: tidy(100 * conditions[c].to_numpy()) for c in columns})


def sheet_header(design: Design, name: str) -> str:
    """A column or objective with the unit that it has in `as_in_sheets`."""
    owner = design.parameter(name) if name in design.columns else None
    percent = isinstance(owner, Mixture) and owner.percent
    return with_unit(name, "%") if percent else design.label(name)


def experiments_table(design: Design, experiments: Sequence[Experiment]) -> pd.DataFrame:
    """Results stay numbers; a bound's sign goes in `<objective>_bound`."""
    table = batch_table(design, experiments)
    table.insert(1, "status", [experiment.status for experiment in experiments])
    extras: dict[str, Any] = {
        bound_header(o.name): [r.bound if (r := e.results.get(o.name)) else "" for e in experiments]
        for o in design.measured_objectives
    }
    extras |= {
        "batch": [experiment.batch for experiment in experiments],
        "role": [e.role if e.role != "sample" else "" for e in experiments],
        "plate": [experiment.plate for experiment in experiments],
        "well": [experiment.well for experiment in experiments],
        "simulated": ["simulated" if e.simulated else "" for e in experiments],
        "note": [experiment.note for experiment in experiments],
    }
    for name, values in extras.items():
        if any(values) and name not in table:
            table[name] = pd.array(values, dtype="Int64" if name == "batch" else "str")
    # What was recorded under an earlier design stays in sight.
    for name in dict.fromkeys(n for e in experiments for n in (*e.conditions, *e.results)):
        if name not in table:
            table[name] = [recorded(experiment, name) for experiment in experiments]
    return table


def recorded(experiment: Experiment, name: str) -> float | str | None:
    if (result := experiment.results.get(name)) is None:
        return experiment.conditions.get(name)
    return result.bound + number_text(result.value) if result.bound else result.value
