"""A campaign that replays a measured table: its rows are the candidates, and it answers."""

from collections.abc import Sequence

from slgui.app.campaign import Campaign, FilePath
from slgui.app.inference import Goals, Inference, infer
from slgui.app.tables import Answers, Source
from slgui.core.design import Design
from slgui.core.errors import InputError
from slgui.core.selection import Selection
from slgui.storage.sheets.results import bound_header


def create_replay(
    path: FilePath,
    table: Source,
    objectives: Goals,
    inputs: Sequence[str] | None = None,
    *,
    answers: Answers | None = None,
    seed: int = 0,
) -> Campaign:
    """Without `inputs`, every other column is one."""
    inference = infer(table, objectives, inputs, every_column=True, answers=answers)
    return create_replay_from(path, inference, inference.design.replace(seed=seed))


def create_replay_from(
    path: FilePath, inference: Inference, design: Design | None = None
) -> Campaign:
    """`design` is the inferred one after the chemist's edits, with the same column names."""
    design = design or inference.design
    if design.instrument.name != "replay":
        design = design.replace(instrument=Selection(name="replay"))
    columns = list(design.controlled_columns)
    measured = inference.measured.dropna(subset=columns)
    for name, results in inference.results.items():
        if ((bounds := results.bounds[measured.index]) != "").any():
            sides = 1.0 * (bounds == ">") - (bounds == "<")
            measured = measured.assign(**{bound_header(name): sides})
    measured = measured.reset_index(drop=True)
    if measured.empty:
        raise InputError(
            f"{inference.sheet.name} has no row with a result and all its conditions, so there "
            "is nothing to replay."
        )
    candidates = measured[columns].drop_duplicates(ignore_index=True)
    return Campaign.create(path, design, {"replay": measured, "candidates": candidates})
