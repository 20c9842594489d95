"""Worklists for robots and the bench."""

from pathlib import Path
from typing import Annotated

import typer

from slgui.cli import terminal
from slgui.cli.terminal import CampaignFile, Set, say
from slgui.core.errors import InputError

app = typer.Typer()

Text = str | None
FORMATS = "tecan, opentrons-ot2, opentrons-flex, hamilton, nimbus, echo or bench."


@app.command()
def worklist(
    file: CampaignFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    format: Annotated[Text, typer.Option(metavar="F", help=FORMATS)] = None,
    settings: Set = None,
    profile: Annotated[Text, typer.Option(help="Use a saved format and settings.")] = None,
    save_profile: Annotated[Text, typer.Option(help="Save the format and settings.")] = None,
    batch: Annotated[int | None, typer.Option(min=1, help="Only this batch.")] = None,
    only_new: Annotated[
        bool, typer.Option("--only-new", help="Leave out what has been exported before.")
    ] = False,
    replicates: Annotated[int | None, typer.Option(help="Wells for each experiment.")] = None,
    controls: Annotated[Text, typer.Option(metavar="IDS", help="Repeat on every plate.")] = None,
    block: Annotated[Text, typer.Option(metavar="WELLS", help="Such as A1,H1:H12.")] = None,
    order: Annotated[Text, typer.Option(help="Fill by columns or rows.")] = None,
    skip_edges: Annotated[bool | None, typer.Option(help="Leave the outer wells empty.")] = None,
    shuffle: Annotated[bool | None, typer.Option(help="Mix up the order of the wells.")] = None,
    plate: Annotated[Text, typer.Option(help="Name the plate, or go on with a used one.")] = None,
    start: Annotated[Text, typer.Option(metavar="WELL", help="The first well to fill.")] = None,
) -> None:
    """Write the files that make the planned experiments, and a sheet for their results."""
    from slgui.app.campaign import Campaign
    from slgui.app.robots import plates, profiles
    from slgui.app.robots.worklists import export_worklist
    from slgui.core.selection import Selection
    from slgui.core.text import counted

    if not (format or profile):
        raise InputError(f"Give --profile, or --format with {FORMATS}")
    saved = profiles.load_profile(profile) if profile else Selection(name=format or "")
    if format and format != saved.name:
        raise InputError(f"The profile '{profile}' is for {saved.name}, not {format}.")
    robot = Selection(name=saved.name, settings=saved.settings | terminal.settings(settings))
    if save_profile is not None:
        profiles.checked_profile(save_profile, robot)
    campaign = Campaign.open(file)
    given = {
        "replicates": replicates,
        "controls": terminal.names(controls),
        "blocked": terminal.names(block),
        "order": order,
        "skip_edges": skip_edges,
        "shuffle": shuffle,
        "plate": plate,
        "start": start,
    }
    rules = {name: value for name, value in given.items() if value is not None}
    record = campaign.record()
    chosen = plates.planned(record, batch, only_new)
    kept = sum(bool(e.well) for e in chosen)
    layout = plates.layout_of(record).replace(**rules)
    export = export_worklist(campaign, robot, out, layout, batch=batch, only_new=only_new)
    if save_profile is not None:
        profiles.save_profile(save_profile, robot)
    wells, on = counted(len(export.worklist.fillings), "well"), ", ".join(export.worklist.plates)
    say(f"Wrote {', '.join(export.files)} to {out}: {wells} on {on}.")
    if rules and kept:
        fixed = counted(kept, "well")
        say(f"The layout of {fixed} was already fixed; `slgui clear-wells` frees it.")
    for note in export.notes:
        say(note)
    if 0 < len(plates.planned(record, batch, only_new=True)) < len(chosen):
        say("For the new experiments alone, run `slgui undo`, then this command with --only-new.")


@app.command()
def clear_wells(file: CampaignFile) -> None:
    """Take the planned experiments off their wells, if their worklist will not be run."""
    from slgui.app.campaign import Campaign
    from slgui.app.robots.plates import release

    release(Campaign.open(file))
    say("The next worklist lays the planned experiments out anew. Discard their earlier files.")
