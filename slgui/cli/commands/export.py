"""Experiments out, as a sheet."""

import typer

from slgui.cli import terminal
from slgui.cli.terminal import CampaignFile, Out

app = typer.Typer()


@app.command()
def export(file: CampaignFile, out: Out = None) -> None:
    """Every experiment: id, status, conditions and results."""
    from slgui.app.campaign import Campaign

    terminal.check_out(out)
    campaign = Campaign.open(file)
    campaign.require_spare(out)
    terminal.show_table(campaign.experiments(), out)
