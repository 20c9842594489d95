"""A campaign's history: earlier tasks, copied into its file for the model to learn from."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from slgui.api import Task
from slgui.app import molecules
from slgui.app.campaign import Campaign
from slgui.app.planning import encoding_of
from slgui.app.transfer.history_preview import HistoryPreview, listed, preview_history
from slgui.app.transfer.task_columns import MAX_TASKS, same_within, task_descriptors, task_labels
from slgui.core.errors import InputError, unknown
from slgui.core.text import fold
from slgui.core.value import Floats
from slgui.engine.encoding import Encoding
from slgui.engine.transfer.history import Earlier, as_tasks
from slgui.storage.record import Change, Record
from slgui.storage.sheets import roles
from slgui.storage.sheets.conditions import Labels
from slgui.storage.sheets.questions import Answers, Unsettled
from slgui.storage.sheets.reading import Reading
from slgui.storage.sheets.source import Source, open_sheet

__all__ = [
    "HistoryPreview",
    "add_history",
    "describe_task",
    "describe_tasks",
    "earlier_tasks",
    "history_for",
    "history_table",
    "is_usable",
    "own_descriptors",
    "preview_history",
    "remove_history",
]

THIS_CAMPAIGN = "this campaign"


def earlier_tasks(record: Record) -> list[Earlier]:
    return [
        Earlier(name, table=record.table(f"history:{name}"), **stored)  # type: ignore[arg-type]
        for name, stored in record.all("history").items()
    ]


def own_descriptors(record: Record) -> dict[str, float]:
    return (record.get("task") or {}).get("descriptors", {})


def history_for(
    record: Record, encoding: Encoding
) -> tuple[dict[str, tuple[Task, ...]], Floats | None]:
    """The earlier tasks by objective, in its unit and not negated, and the own descriptors."""
    return as_tasks(record.design, encoding, earlier_tasks(record), own_descriptors(record))


def is_usable(record: Record) -> bool:
    """Whether any of the history still fits the design, which may have changed."""
    return bool(record.all("history") and history_for(record, encoding_of(record))[0])


def history_table(record: Record) -> pd.DataFrame:
    """A row per earlier task."""
    rows = [
        (task.name, task.source, len(task.table), len(task.descriptors))
        for task in earlier_tasks(record)
    ]
    return pd.DataFrame(rows, columns=["task", "source", "results", "descriptors"])


def add_history(campaign: Campaign, source: Source, **options: Any) -> HistoryPreview:
    """Copy in an earlier campaign or a sheet, with the options of `preview_history`.

    Adding a file again brings its tasks up to date. Returns what was read, with its warnings.
    """
    if isinstance(source, str | os.PathLike) and Path(source).resolve() == campaign.path.resolve():
        raise InputError("A campaign cannot be its own history. Choose an earlier one.")
    preview = preview_history(campaign.record(), source, **options)
    if preview.open_questions:
        raise Unsettled(preview.open_questions)
    with campaign.change(f"Added history: {preview.summary}") as change:
        stored = {earlier.name: earlier for earlier in earlier_tasks(change.record)}
        for new in preview.tasks:
            name = _place(new, stored)
            if (old := stored.get(name)) is not None:
                new = replace(new, descriptors={**old.descriptors, **new.descriptors})
                if _rows(old) == _rows(new) and old.descriptors == new.descriptors:
                    continue
            stored[name] = replace(new, name=name)
            _put(change, stored[name])
            change.put_table(f"history:{name}", new.table)
        if len(stored) > MAX_TASKS:
            raise InputError(f"A history holds at most {MAX_TASKS} tasks. Remove some first.")
        if not change.entries:
            return replace(preview, warnings=("This is in the history already.",))
    return preview


def _rows(earlier: Earlier) -> set[int]:
    table = earlier.table.sort_index(axis=1).astype(str)
    return set(pd.util.hash_pandas_object(table, index=False))


def _place(new: Earlier, stored: Mapping[str, Earlier]) -> str:
    """The name to keep a task under: that of an earlier copy of it, or else a free one.

    Names alone do not tell, since two folders may each have a 'results.csv'.
    """
    rows = _rows(new)
    for name, old in stored.items():
        if re.fullmatch(rf"{re.escape(new.name)}( \(\d+\))?", name):
            if 2 * len(rows & (known := _rows(old))) > len(known):
                return name
        elif old.source != new.source and len(old.table) == len(new.table) and _rows(old) == rows:
            return name
    names = (f"{new.name} ({n})" if n > 1 else new.name for n in range(1, len(stored) + 2))
    return next(name for name in names if name not in stored)


def _put(change: Change, earlier: Earlier) -> None:
    stored = {"source": earlier.source, "units": earlier.units, "descriptors": earlier.descriptors}
    change.put("history", earlier.name, stored)


def remove_history(campaign: Campaign, names: Iterable[str]) -> None:
    names = list(names)
    what = names[0] if len(names) == 1 else f"{len(names)} tasks"
    with campaign.change(f"Removed {what} from the history") as change:
        for name in names:
            if change.record.get("history", name) is None:
                raise unknown("earlier task", name, change.record.all("history"))
            change.put("history", name, None)
            change.put_table(f"history:{name}", None)


def describe_task(
    campaign: Campaign,
    task: str | None = None,
    *,
    smiles: str = "",
    descriptors: Mapping[str, float] | None = None,
) -> None:
    """Give an earlier task, by default the campaign itself, a structure or other descriptors."""
    values = {**(molecules.descriptors(smiles) if smiles else {}), **(descriptors or {})}
    for name, value in values.items():
        if not isinstance(value, int | float | np.number) or not np.isfinite(value):
            raise InputError(f"The descriptor '{name}' must be a number, not {value!r}.")
    with campaign.change(f"Described {task or THIS_CAMPAIGN}") as change:
        _describe(change, task, {name: float(value) for name, value in values.items()})


def describe_tasks(campaign: Campaign, source: Source, answers: Answers | None = None) -> list[str]:
    """Read descriptors or SMILES from a sheet whose first column names the tasks.

    The campaign's own row has its name, or 'this campaign'. Returns remarks.
    """
    reading = Reading(open_sheet(source, answers=answers), answers or {})
    first, *columns = reading.sheet.columns
    labels = task_labels(reading, first)
    for column in columns:
        if not same_within(column, labels):
            raise InputError(
                f"{reading.sheet.name} gives a task more than one {column.header}. "
                "It needs one row for each task, with the task's name in the first column."
            )
        roles.is_numeric(reading, column)  # refuses a stray word among numbers
    rows = task_descriptors(reading, [first] * roles.is_smiles(first) + columns, labels)
    reading.settle()
    with campaign.change(f"Read descriptors from {reading.sheet.name}") as change:
        known, own = (
            change.record.all("history"),
            (fold(change.record.design.name), fold(THIS_CAMPAIGN)),
        )
        names, described = Labels(known), set()
        for label, values in rows.items():
            if values and ((task := names.match(label)) or fold(label) in own):
                _describe(change, task, values)
                described.add(task or THIS_CAMPAIGN)
        if not described:
            raise InputError(
                f"{reading.sheet.name} describes none of the tasks. Its first column must hold "
                f"their names: {listed([THIS_CAMPAIGN, *known])}."
            )
    missing = [name for name in (THIS_CAMPAIGN, *known) if name not in described]
    return reading.remarks + [f"It has no row for {listed(missing)}."] * bool(missing)


def _describe(change: Change, task: str | None, values: Mapping[str, float]) -> None:
    kind, key = ("task", "") if task is None else ("history", task)
    stored = change.record.get(kind, key)
    if stored is None and task is not None:
        raise unknown("earlier task", task, change.record.all("history"))
    stored = stored or {"descriptors": {}}
    change.put(kind, key, stored | {"descriptors": {**stored["descriptors"], **values}})
