"""`slgui run`."""

from typing import Annotated

import typer

from slgui.cli import terminal
from slgui.cli.terminal import CampaignFile, say

app = typer.Typer()


@app.command()
def run(
    file: CampaignFile,
    budget: Annotated[int, typer.Option(help="Stop when this many results stand.")],
    batch: Annotated[int, typer.Option(help="Experiments planned at a time.")] = 1,
) -> None:
    """Plan and measure on the campaign's instrument."""
    from slgui.app.campaign import Campaign

    done = Campaign.open(file).run(budget, batch, terminal.progress())
    say(f"{done} results stand." + (" No candidate is left." if done < budget else ""))
