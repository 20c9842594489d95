"""Writes the files for a robot or the bench, and logs that it did."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from slgui.api import Worklist, WorklistFormat
from slgui.api.component import blaming
from slgui.app.campaign import Campaign, Record, batch_table
from slgui.app.robots import plates
from slgui.core.errors import FileError, InputError, PluginError
from slgui.core.experiment import Experiment
from slgui.core.selection import Selection
from slgui.core.text import counted
from slgui.engine.dosing.fillings import fill, place
from slgui.engine.dosing.layout import Layout
from slgui.engine.dosing.reachable import dosed_columns
from slgui.engine.dosing.transfers import plan_transfers
from slgui.plugin_host.registry import registry
from slgui.storage.files import write_bytes
from slgui.storage.sheets.writing import table_text

RESULTS = "results.csv"


@dataclass(frozen=True)
class Export:
    worklist: Worklist
    files: Mapping[str, bytes]
    notes: Sequence[str]
    """What to know before running it."""


def preview(record: Record, robot: Selection | str, only_new: bool = False) -> Export:
    """What `export_worklist` would write. It raises whatever that would, and changes nothing."""
    chosen = _chosen(record, None, only_new)
    arranged = plates.provisional(plates.arranged(record, chosen, plates.layout_of(record)))
    return _prepare(record, registry().make(WorklistFormat, robot), arranged)


def export_worklist(
    campaign: Campaign,
    robot: Selection | str,
    folder: str | os.PathLike[str],
    layout: Layout | None = None,
    *,
    batch: int | None = None,
    only_new: bool = False,
    ids: Sequence[str] = (),
) -> Export:
    """Write the files for the planned experiments, and record their wells and real compositions.

    Everything is checked before the first file is written. `layout` replaces the campaign's own for
    this export, and applies only to experiments that have no well yet. `ids` name other
    experiments than the planned ones.
    """
    writer = registry().make(WorklistFormat, robot)
    with campaign.change("") as change:
        record = change.record
        stored = plates.layout_of(record)
        chosen = [record.experiment(id) for id in ids] or _chosen(record, batch, only_new)
        arranged = change.put_experiments(plates.arranged(record, chosen, layout or stored))
        export = _prepare(record, writer, arranged)
        experiments = change.put_experiments([f.experiment for f in export.worklist.fillings])
        files = _write(Path(folder), export.files)

        number = len(list(record.keys_ever("export"))) + 1
        entry = {
            "format": writer.name,
            "settings": writer.settings.model_dump(mode="json"),
            "files": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
            "transfers": change.put_blob(files["transfers.csv"]),
        }
        change.put("export", str(number), entry)
        for experiment in experiments:
            change.put(plates.EXPORTED, experiment.id, number)
        if stored.plate or stored.start:
            plates.put_layout(change, stored.replace(plate="", start=""))
        on = ", ".join(export.worklist.plates)
        change.what = f"Exported {counted(len(experiments), 'well')} on {on} as {writer.title}"
    return Export(export.worklist, files, export.notes)


def last_robot(record: Record) -> Selection | None:
    """The format and settings of the campaign's newest export."""
    exports = list(record.all("export").values())
    return (
        Selection(name=exports[-1]["format"], settings=exports[-1]["settings"]) if exports else None
    )


def supplies_table(worklist: Worklist) -> pd.DataFrame:
    """A row for each source: where it stands, what to load, and how to make up its stock."""
    rack = worklist.rack.name if worklist.rack else ""
    rows = [
        (
            x.stock,
            rack and rack + f" {x.rack + 1}" * bool(x.rack),
            x.well,
            x.load,
            s.prepare,
            s.recipe,
        )
        for s in worklist.supplies
        for x in s.sources
    ]
    return pd.DataFrame(
        rows, columns=["stock", "rack", "position", "load_ul", "prepare_ul", "recipe"]
    )


def _chosen(record: Record, batch: int | None, only_new: bool) -> list[Experiment]:
    plates.labware_of(record.design)
    if not (chosen := plates.planned(record, batch, only_new)):
        which = f" in batch {batch}" if batch else " that is not exported yet" if only_new else ""
        raise InputError(f"There is no planned experiment{which}. Suggest a batch first.")
    return chosen


def _prepare(record: Record, writer: WorklistFormat, experiments: Sequence[Experiment]) -> Export:
    fillings, faults = fill(record.design, experiments)
    for row, cause in faults.items():
        others = ", ".join(experiments[other].well for other in list(faults)[1:13])
        more = f" Nor can {others}{'…' * (len(faults) > 13)}." if others else ""
        raise InputError(f"{place(experiments[row])} cannot be made: {cause}{more}")
    with blaming(writer):
        limits = writer.limits()
    worklist = plan_transfers(record.design, fillings, limits, writer.settings)
    tables = {name: table_text(table).encode() for name, table in _tables(worklist).items()}
    with blaming(writer):
        files, notes = dict(writer.write(worklist)), list(writer.notes(worklist))
    for name, data in files.items():
        if name.casefold() in tables or Path(name).name != name or not isinstance(data, bytes):
            raise PluginError(f"The worklist '{writer.name}' may not write the file '{name}'.")
    return Export(worklist, files | tables, [*_notes(record, worklist, experiments), *notes])


def _tables(worklist: Worklist) -> dict[str, pd.DataFrame]:
    experiments = [filling.experiment for filling in worklist.fillings]
    results = batch_table(worklist.design, experiments)
    for name in ("well", "plate"):
        if name not in results:
            results.insert(1, name, [getattr(e, name) for e in experiments])
    tables = {
        "transfers.csv": pd.DataFrame(
            [(t.id, t.well, t.stock, t.volume, t.plate) for t in worklist.transfers],
            columns=["id", "well", "stock", "volume_ul", "plate"],
        ),
        "stocks.csv": supplies_table(worklist),
        RESULTS: results,
    }
    weighings = [
        (e.id, e.well, stock, mass, e.plate)
        for e, filling in zip(experiments, worklist.fillings, strict=True)
        for stock, mass in filling.masses.items()
    ]
    if weighings:
        columns = ["id", "well", "stock", "mass_mg", "plate"]
        tables["weighings.csv"] = pd.DataFrame(weighings, columns=columns)
    return tables


def _notes(record: Record, worklist: Worklist, asked: Sequence[Experiment]) -> list[str]:
    notes = []
    design, fillings = record.design, worklist.fillings
    if again := len(plates.exported(record) & {e.id for e in asked}):
        cure = "export only the new experiments" if again < len(asked) else "do not run this one"
        notes.append(
            f"This includes {counted(again, 'well')} of an earlier worklist, in the same places. "
            f"If that one was run, {cure}."
        )
    pairs = zip(asked, fillings, strict=True)
    if rounded := sum(e.conditions != filling.experiment.conditions for e, filling in pairs):
        notes.append(f"The conditions of {counted(rounded, 'well')} become those really dispensed.")
    if any(filling.masses for filling in fillings):
        notes.append("Weigh the solids into the wells first: see weighings.csv.")
    held = {name for stock in design.stocks for name in (stock.name, *stock.contains)}
    by_hand = [
        column
        for column in design.controlled_columns
        if column not in dosed_columns(design)
        and not any(f.experiment.conditions.get(column) in held for f in fillings)
    ]
    if by_hand:
        notes.append(f"No stock sets {', '.join(by_hand)}: see the results sheet for each well.")
    return notes


def _write(folder: Path, files: Mapping[str, bytes]) -> dict[str, bytes]:
    files = dict(files)
    sheet = files.pop(RESULTS)
    try:
        # An earlier results sheet may have been filled in, so it is never written over.
        for number in count(1):
            path = folder / (RESULTS if number == 1 else f"results-{number}.csv")
            if not path.exists():
                files[path.name] = sheet
            if not path.exists() or path.read_bytes() == sheet:
                break
        folder.mkdir(parents=True, exist_ok=True)
        # Old and new files must never be mixed because one of them is open in Excel.
        for name in files:
            if (folder / name).exists():
                (folder / name).open("r+b").close()
    except OSError as error:
        raise FileError(
            f"'{error.filename}' cannot be written: {error.strerror}. Close it if it is open, "
            "or choose another folder."
        ) from None
    for name, data in files.items():
        write_bytes(folder / name, data)
    return files | {path.name: sheet}
