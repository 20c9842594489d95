"""Which well each planned experiment stands in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from slgui.api import Filling
from slgui.app.campaign import Campaign, Change, Record
from slgui.core.design import Design
from slgui.core.errors import InputError
from slgui.core.experiment import Experiment
from slgui.core.stock import Labware
from slgui.core.wells import well_name
from slgui.engine.dosing.fillings import fill
from slgui.engine.dosing.labware import plate_of
from slgui.engine.dosing.layout import Layout, arrange, cell_of, usable_wells

__all__ = ["Layout", "PlateView", "exported", "move", "release", "set_layout", "view"]

EXPORTED = "exported"
"""The kind of record that holds, by id, the number of an experiment's last export."""


@dataclass(frozen=True)
class PlateView:
    """The wells as they are, and as the next export would add to them."""

    plate: Labware
    usable: Collection[str]
    fillings: Sequence[Filling]
    faults: dict[str, str]
    """By id, why a planned experiment cannot be made."""


def layout_of(record: Record) -> Layout:
    return Layout.parse(record.get("layout") or {})


def exported(record: Record) -> set[str]:
    """The ids that a worklist has been written for, and whose wells are therefore fixed."""
    return set(record.all(EXPORTED))


def planned(record: Record, batch: int | None = None, only_new: bool = False) -> list[Experiment]:
    done = exported(record) if only_new else set()
    return [
        e
        for e in record.experiments
        if e.status == "planned" and batch in (None, e.batch) and e.id not in done
    ]


def labware_of(design: Design) -> Labware:
    if not design.stocks or design.dosing is None:
        raise InputError(
            "This campaign has no stocks, so there are no volumes to work out. Add them on the "
            "Worklist page, or as [[stock]] and [dosing] in its specification."
        )
    return plate_of(design.dosing)


def arranged(record: Record, chosen: Sequence[Experiment], layout: Layout) -> list[Experiment]:
    return arrange(record.design, record.experiments, chosen, labware_of(record.design), layout)


def view(record: Record, only_new: bool = False) -> PlateView:
    """Every well. Replicates and controls that are yet to be made have ids such as 'new 3'."""
    plate, layout = labware_of(record.design), layout_of(record)
    chosen = planned(record, only_new=only_new)
    ids = {e.id for e in chosen}
    others = [
        e for e in record.experiments if e.well and e.id not in ids and e.status != "rejected"
    ]
    wells = [*others, *provisional(arranged(record, chosen, layout))]
    fillings, faults = fill(record.design, wells)
    return PlateView(
        plate,
        set(usable_wells(plate, layout)),
        # What was run stays as it was recorded, whatever the stocks are now.
        [
            f if e.status == "planned" else replace(f, experiment=e)
            for e, f in zip(wells, fillings, strict=True)
        ],
        {wells[row].id: text for row, text in faults.items() if wells[row].status == "planned"},
    )


def provisional(experiments: Sequence[Experiment]) -> list[Experiment]:
    return [e if e.id else replace(e, id=f"new {n}") for n, e in enumerate(experiments, 1)]


def set_layout(campaign: Campaign, layout: Layout) -> None:
    """Lay out by these rules all that is not exported yet."""
    with campaign.change("Changed the plate layout") as change:
        record = change.record
        plate, loose = labware_of(record.design), planned(record, only_new=True)
        if layout == layout_of(record).replace(blocked=layout.blocked):
            # Blocking a well must not undo what was dragged elsewhere.
            usable = usable_wells(plate, layout)
            loose = [e if e.well in usable else _lifted(e) for e in loose]
        else:
            loose = [_lifted(e) for e in loose]
        everything = {e.id: e for e in (*record.experiments, *loose)}
        arrange(record.design, list(everything.values()), loose, plate, layout)
        change.put_experiments(loose)
        if layout != layout_of(record):
            put_layout(change, layout)


def blocking(layout: Layout, plate: Labware, wells: Collection[str], block: bool) -> Layout:
    """`layout` with these wells blocked, or no longer blocked."""
    if block:
        return layout.replace(blocked=(*layout.blocked, *sorted(wells)))
    usable = {*usable_wells(plate, layout), *wells}
    every = usable_wells(plate, Layout.parse({}))
    return layout.replace(blocked=[well for well in every if well not in usable], skip_edges=False)


def put_layout(change: Change, layout: Layout) -> None:
    change.put("layout", "", layout.model_dump(mode="json"))


def move(campaign: Campaign, plate: str, well: str, to: str, only_new: bool = False) -> None:
    """Move an experiment to another well of its plate, swapping it with any that is there."""
    with campaign.change(f"Moved well {well} of {plate} to {to}") as change:
        record = change.record
        labware, layout = labware_of(record.design), layout_of(record)
        well, to = (well_name(*cell_of(name, labware)) for name in (well, to))
        loose = change.put_experiments(arranged(record, planned(record, None, only_new), layout))
        standing = [e for e in (*record.experiments, *loose) if e.status != "rejected"]
        here = {e.well: e for e in standing if e.plate == plate}
        if well not in here:
            raise InputError(f"Well {well} of {plate} is empty.")
        if to not in usable_wells(labware, layout):
            raise InputError(f"Well {to} is blocked.")
        for old, new in ((well, to), (to, well)):
            if (experiment := here.get(old)) is None:
                continue
            if experiment.status != "planned" or experiment.id in exported(record):
                raise InputError(
                    f"Well {old} is already in a worklist, and moving it would mix up the "
                    "results. If that worklist was not run, lay the batch out again first."
                )
            change.put_experiment(replace(experiment, well=new))


def release(campaign: Campaign) -> None:
    """Take every planned experiment off its well, because their worklists will not be run."""
    with campaign.change("Cleared the wells of the planned experiments") as change:
        lifted = change.put_experiments([_lifted(e) for e in planned(change.record)])
        for id in exported(change.record) & {e.id for e in lifted}:
            change.put(EXPORTED, id, None)


def _lifted(experiment: Experiment) -> Experiment:
    return replace(experiment, plate="", well="")
