"""What goes into each experiment's well."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from slgui.api import Filling
from slgui.core.design import Design
from slgui.core.experiment import Experiment
from slgui.core.parameters import tidy
from slgui.engine.dosing.faults import explain
from slgui.engine.dosing.mixer import Mixer
from slgui.engine.dosing.reachable import settle, targets_of


def fill(design: Design, experiments: Sequence[Experiment]) -> tuple[list[Filling], dict[int, str]]:
    """Each filling, with its conditions as dispensed; and by position, why one cannot be made."""
    mixer = Mixer(design)
    table = pd.DataFrame([dict(e.conditions) for e in experiments], index=range(len(experiments)))
    targets = targets_of(mixer, table)
    mix, values = settle(mixer, targets)
    fillings, faults = [], {}
    for row, (experiment, amounts) in enumerate(
        zip(experiments, tidy(mix.steps * mixer.step).tolist(), strict=True)
    ):
        if mix.fault[row]:
            faults[row] = explain(mixer, targets, mix, row)
            fillings.append(Filling(experiment, {}, {}))
            continue
        dispensed = {**experiment.conditions, **{c: float(v[row]) for c, v in values.items()}}
        used = [(stock, x) for stock, x in zip(design.stocks, amounts, strict=True) if x]
        fillings.append(
            Filling(
                replace(experiment, conditions=dispensed),
                {stock.name: x for stock, x in used if not stock.solid},
                {stock.name: x for stock, x in used if stock.solid},
            )
        )
    return fillings, faults


def amounts_of(filling: Filling) -> dict[str, dict[str, float]]:
    return {"volumes": dict(filling.volumes), "masses": dict(filling.masses)}


def place(experiment: Experiment) -> str:
    """Where an experiment stands, for a message."""
    return f"Well {experiment.well} of {experiment.plate} ({experiment.id})"
