"""What an earlier campaign or sheet would add to a campaign's history, before anything changes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from slgui.app.task_columns import (
    likely_task_column,
    same_within,
    task_descriptors,
    task_labels,
)
from slgui.core.design import Design
from slgui.core.errors import InputError, unknown
from slgui.core.parameters import Number
from slgui.core.units import convert, is_unit
from slgui.core.value import Floats
from slgui.engine.evidence import conditions_table, results_matrix
from slgui.engine.transfer.history import Earlier, units_of
from slgui.storage.record import Record
from slgui.storage.sheets import roles
from slgui.storage.sheets.conditions import read_conditions
from slgui.storage.sheets.questions import Answers, Question
from slgui.storage.sheets.reading import ABSENT, Reading, expecting, header_unit
from slgui.storage.sheets.results import read_results
from slgui.storage.sheets.sheet import Column, Sheet
from slgui.storage.sheets.source import Source, open_sheet
from slgui.storage.store import Store

MAX_ROWS = 50_000
FEW_ROWS = 5
TASK = "column:task"
"""The question of which column names the tasks."""
_OTHER_UNITS = ("K", "°C", "°F", "s", "min", "h")


@dataclass(frozen=True, eq=False)
class HistoryPreview:
    source: str
    tasks: tuple[Earlier, ...]
    columns: Mapping[str, str]
    """By the campaign's name for it, the header that each column is read from."""
    questions: tuple[Question, ...]
    """All that can be chosen; an answer in `answers` is the chemist's or the one assumed."""
    answers: Answers
    remarks: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if question.key not in self.answers]

    @property
    def summary(self) -> str:
        rows, count = sum(len(task.table) for task in self.tasks), len(self.tasks)
        tasks = f" of {count} tasks" if count > 1 else ""
        return f"{rows} result{'s' * (rows != 1)}{tasks} from {self.source}"

    @property
    def table(self) -> pd.DataFrame:
        """The rows as they will be learnt from, under their task's name."""
        parts = {task.name: task.table for task in self.tasks}
        if not parts:
            return pd.DataFrame()
        return pd.concat(parts, names=["task", None]).reset_index(0, allow_duplicates=True)


def preview_history(
    record: Record,
    source: Source,
    *,
    task: str | None = None,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    answers: Answers | None = None,
) -> HistoryPreview:
    """`task` is the column that names the tasks of a sheet with several, and `name` the name of a
    single one. `columns` gives the source's header for any of the campaign's names.
    """
    design = record.design
    wanted = [*design.columns, *(objective.name for objective in design.measured_objectives)]
    if strange := [key for key in columns or {} if key not in wanted]:
        raise unknown("column of this campaign called", strange[0], wanted)
    given = {f"column:{key}": header for key, header in (columns or {}).items()}
    given = {**(answers or {}), **given}
    sheet, title, described, remarks = _open(source, wanted, given)
    if len(sheet) > MAX_ROWS:
        raise InputError(
            f"{sheet.name} has {len(sheet):,} rows; history takes {MAX_ROWS:,} at most."
        )
    reading = Reading(sheet, given, remarks=remarks)
    if task is not None:
        if not (named := Reading(sheet).find([task])):
            raise unknown(f"column in {sheet.name} called", task, sheet.headers)
        given[TASK] = named[task].header
    assumed, warnings = dict[str, str](), list[str]()
    found = _match(reading, design, wanted, assumed)
    table = read_conditions(reading, design, found)
    results = [o for o in design.measured_objectives if o.name in found]
    for objective in results:
        read = read_results(reading, found[objective.name], objective)
        table[objective.name] = read.values
        if bounds := int((read.bounds != "").sum()):
            reading.remarks.append(f"{bounds} bounds of {objective.name} count as their limits.")
    for column, span in _spans(record).items():
        if column in found and not header_unit(found[column].header):
            table[column] = _in_unit(reading, design, column, table[column].to_numpy(), span)
        if column in found and _outside(table[column].to_numpy(), span):
            warnings.append(
                f"{column} runs from {table[column].min():g} to {table[column].max():g} there, far "
                f"from this campaign's {span[0]:g} to {span[1]:g}. If it is in another unit, write "
                "that in its header."
            )
    for key, question in reading.questions.items():
        if key.startswith("level:") and key not in given:
            assumed[key] = "new"
            choices = {**question.choices, "new": "another one, which is never suggested"}
            reading.questions[key] = replace(question, choices=choices)
    if others := [key.split(":", 2)[2] for key in assumed if key.startswith("level:")]:
        reading.remarks.append(f"Not in this campaign, but learnt from: {', '.join(others[:12])}.")

    labels, descriptors = _tasks(reading, found, name or title, described, assumed)
    has = table.notna()
    useful = has[[o.name for o in results]].any(axis=1) & (labels != "")
    useful &= has[[column for column in design.columns if column in table]].any(axis=1)
    units = {column: unit for column, unit in units_of(design).items() if column in table}
    tasks = tuple(
        Earlier(str(label), sheet.name, rows.reset_index(drop=True), units, descriptors[str(label)])
        for label, rows in table[useful].groupby(labels[useful], sort=False)
    )
    if tasks and not useful.all():
        reading.remarks.append(f"{(~useful).sum()} rows lack a result or a task, and are skipped.")
    if absent := [column for column in design.columns if column not in found]:
        reading.remarks.append(f"Not recorded there: {', '.join(absent)}.")
    if few := [earlier.name for earlier in tasks if len(earlier.table) < FEW_ROWS]:
        warnings.append(f"With under {FEW_ROWS} results, {', '.join(few[:8])} can teach little.")
    preview = HistoryPreview(
        sheet.name,
        tasks,
        {key: column.header for key, column in found.items()},
        tuple(reading.questions.values()),
        assumed | given,
        tuple(dict.fromkeys([*(f"Skipped: {x}" for x in sheet.skipped), *reading.remarks])),
        tuple(warnings),
    )
    if not tasks and not preview.open_questions:
        raise InputError(
            f"{sheet.name} has no row with both conditions and a result to learn from."
        )
    return preview


def _open(
    source: Source, wanted: list[str], answers: Answers
) -> tuple[Sheet, str, Mapping[str, float] | None, list[str]]:
    """The sheet, its title, the descriptors of a campaign, and remarks."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() != ".slgui":
        sheet = open_sheet(source, expecting(wanted), answers)
        title = Path(source).stem if isinstance(source, str | os.PathLike) else "Earlier results"
        return sheet, title, None, []
    record = Store(Path(source)).record()
    design, done = record.design, [e for e in record.finished if e.status != "failed"]
    if not done:
        raise InputError(f"{Path(source).name} has no results yet.")
    table = conditions_table(design, done)
    table[[objective.name for objective in design.objectives]] = results_matrix(design, done, table)
    # As a sheet with units in its headers, it is matched and converted like any other.
    headers = {n: f"{n} ({unit})" for n, unit in units_of(design).items() if unit and is_unit(unit)}
    sheet = replace(open_sheet(table.rename(columns=headers)), name=Path(source).name)
    title = Path(source).stem if design.name == "Campaign" else design.name
    remarks = ["Its results are simulated."] * any(experiment.simulated for experiment in done)
    return sheet, title, (record.get("task") or {}).get("descriptors", {}), remarks


def _match(
    reading: Reading, design: Design, wanted: list[str], assumed: dict[str, str]
) -> dict[str, Column]:
    """A column may be missing, as long as one condition and one objective are there."""
    sheet = reading.sheet
    for key, header in reading.answers.items():
        if key.startswith("column:") and header not in (*sheet.headers, ABSENT):
            raise unknown(f"column in {sheet.name} called", header, sheet.headers)
    refused = [name for name in wanted if reading.answers.get(f"column:{name}") == ABSENT]
    found = reading.find(name for name in wanted if name not in refused)
    for names in (list(design.columns), wanted[len(design.columns) :]):
        some = any(name in found for name in names)
        for name in names:
            if name not in found and f"column:{name}" not in reading.questions:
                reading.choose(name, f"Which column of {sheet.name} holds {name}?", reading.unused)
                if some:
                    assumed[f"column:{name}"] = ABSENT
    return found


def _tasks(
    reading: Reading,
    found: Mapping[str, Column],
    title: str,
    described: Mapping[str, float] | None,
    assumed: dict[str, str],
) -> tuple[np.ndarray, Mapping[str, Mapping[str, float]]]:
    """Each row's task, and each task's descriptors."""
    labels, spare = np.full(len(reading.sheet), title, dtype=object), reading.unused
    if described is not None:
        return labels, {title: described}
    headers = {column.header: column for column in reading.sheet.columns}
    if spare or TASK in reading.answers:
        likely = likely_task_column(spare, list(found.values()))
        assumed[TASK] = likely.header if likely else ABSENT
        choices = {ABSENT: "none: it is all one task"} | {h: f"column '{h}'" for h in headers}
        text = "Which column names the chemical systems, if there are several?"
        if column := headers.get(reading.ask(TASK, text, choices) or assumed[TASK]):
            labels = task_labels(reading, column)
            reading.remarks.append(f"Column '{column.header}' names the tasks.")
            spare = [c for c in spare if c is not column or roles.is_smiles(c)]
    spare = [c for c in spare if not roles.field_of(c) and not roles.is_label(c)]
    describing = [column for column in spare if same_within(column, labels)]
    if unused := [column.header for column in spare if column not in describing]:
        reading.remarks.append(f"Not used: {', '.join(unused[:12])}.")
    return labels, task_descriptors(reading, describing, labels)


def _spans(record: Record) -> dict[str, tuple[float, float]]:
    """Where this campaign's numbers lie: the design's ranges, and the results so far."""
    spans = {p.name: p.span for p in record.design.parameters if isinstance(p, Number)}
    for objective in record.design.measured_objectives:
        own = [r.value for e in record.finished if (r := e.results.get(objective.name))]
        if len(set(own)) > 2 and not objective.grades:
            spans[objective.name] = min(own), max(own)
    return spans


def _outside(values: Floats, span: tuple[float, float]) -> bool:
    """Whether the values lie well beyond the span, or are a speck within it."""
    (low, high), values = span, values[~np.isnan(values) & (values != 0)]
    if not len(values) or not high > low:
        return False
    beyond = (values < low - 2 * (high - low)) | (values > high + 2 * (high - low))
    speck = np.abs(values).max() < max(abs(low), abs(high)) / 200 and np.ptp(values) > 0
    return bool(beyond.mean() > 0.9 or speck)


def _in_unit(
    reading: Reading, design: Design, name: str, values: Floats, span: tuple[float, float]
) -> Floats:
    """Asks for the unit of bare numbers that fit this campaign only in another one."""
    unit = units_of(design)[name]
    if not unit or not _outside(values, span):
        return values
    fitting = {}
    for other in (unit[1:], *(p + u for p in "mµk" for u in (unit, unit[1:])), *_OTHER_UNITS):
        try:
            converted = np.asarray(convert(values, other, unit), dtype=float)
        except InputError:
            continue
        if other and not _outside(converted, span):
            fitting[other] = converted
    if not fitting:
        return values
    text = (
        f"{name} runs from {np.nanmin(values):g} to {np.nanmax(values):g} in {reading.sheet.name}, "
        f"and from {span[0]:g} to {span[1]:g} {unit} here. Which unit is it in?"
    )
    answer = reading.ask(f"unit:{name}", text, {u: f"it is in {u}" for u in (*fitting, unit)})
    return fitting.get(answer or "", values)
