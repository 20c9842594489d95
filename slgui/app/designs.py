"""Checks a design before it is stored, and changes one mid-campaign."""

from dataclasses import replace
from typing import Any

import pandas as pd

from slgui.api import Acquisition, Analysis, Instrument, Model
from slgui.app import molecules
from slgui.app.planning import make_planner, size
from slgui.app.voltammetry.campaign_curves import reanalyse
from slgui.app.voltammetry.curve_objectives import output_of
from slgui.core.design import Design
from slgui.core.errors import InputError
from slgui.core.experiment import Experiment, Result
from slgui.core.parameters import Choice, Number
from slgui.core.units import convert
from slgui.plugin_host.registry import registry
from slgui.storage.store import Store


def checked(design: Design, candidates: pd.DataFrame | None, old: Design | None = None) -> Design:
    """The design as it is stored, if it has candidates and its newly named components work."""
    design = molecules.described(design)
    for kind in (Model, Acquisition, Instrument):
        if (chosen := getattr(design, kind.kind)) != getattr(old, kind.kind, None):
            registry().make(kind, chosen)
    for objective in design.objectives:
        if objective.analysis and (old is None or objective not in old.objectives):
            registry().make(Analysis, objective.analysis)
            output_of(objective)
    if old is None or design.model != old.model:
        make_planner(design, ())
    for column in design.controlled_columns:
        if candidates is not None and column not in candidates:
            raise InputError(f"The table of candidates has no column '{column}'.")
    size(design, candidates)
    return design


def change_design(store: Store, design: Design, drop_candidates: bool) -> None:
    record = store.record()
    old = record.design
    units = _changed_units(old, design)
    tables = {name: record.table(name) for name in ("candidates", "replay")}
    for table in tables.values():
        for name in units.keys() & (() if table is None else table.columns):
            assert table is not None
            table[name] = convert(table[name].to_numpy(), *units[name])
    if drop_candidates:
        tables["candidates"] = None
    design = checked(design, tables["candidates"], old)
    if design == old and not drop_candidates:
        return
    with store.change(f"Changed the design: {_difference(old, design)}") as change:
        if change.record.design != old:
            raise InputError("The design has just been changed elsewhere. Look at it again first.")
        _require_same_kinds(design, change.record.experiments)
        change.put_design(design)
        for name, table in tables.items():
            if units or table is None:
                change.put_table(name, table)
        experiments = [_converted(e, units) for e in change.record.experiments]
        change.put_experiments(reanalyse(change, design, experiments))


def _changed_units(old: Design, new: Design) -> dict[str, tuple[str, str]]:
    """Recorded values follow a change of unit, so that 0.4 V never becomes 0.4 mV."""

    def units(design: Design) -> dict[str, str]:
        numbers = [parameter for parameter in design.parameters if isinstance(parameter, Number)]
        return {n.name: n.unit for n in numbers} | {o.name: o.unit for o in design.objectives}

    before, after = units(old), units(new)
    return {
        name: (before[name], unit)
        for name, unit in after.items()
        if unit and before.get(name) and before[name] != unit
    }


def _converted(experiment: Experiment, units: dict[str, tuple[str, str]]) -> Experiment:
    def value(name: str, old: Any) -> Any:
        return float(f"{convert(old, *units[name]):.12g}") if name in units else old

    return replace(
        experiment,
        conditions={name: value(name, old) for name, old in experiment.conditions.items()},
        results={n: Result(value(n, r.value), r.bound) for n, r in experiment.results.items()},
        predicted={n: pair for n, pair in experiment.predicted.items() if n not in units},
    )


def _require_same_kinds(design: Design, experiments: tuple[Experiment, ...]) -> None:
    for column in design.columns:
        is_choice = isinstance(design.parameter(column), Choice)
        recorded = (e.conditions[column] for e in experiments if column in e.conditions)
        if any(isinstance(value, str) != is_choice for value in recorded):
            was = "numbers" if is_choice else "choices"
            raise InputError(f"'{column}' is recorded as {was}. Add the new kind under a new name.")


def _difference(old: Design, new: Design) -> str:
    before: dict[str, Any] = {x.name: x for x in (*old.parameters, *old.objectives)}
    after: dict[str, Any] = {x.name: x for x in (*new.parameters, *new.objectives)}
    parts = [f"added {name}" for name in after if name not in before]
    parts += [f"removed {name}" for name in before if name not in after]
    parts += [name for name in after if before.get(name, after[name]) != after[name]]
    others = [name for name in Design.model_fields if name not in ("parameters", "objectives")]
    parts += [name.replace("_", " ") for name in others if getattr(old, name) != getattr(new, name)]
    return ", ".join(parts) or "candidates"
