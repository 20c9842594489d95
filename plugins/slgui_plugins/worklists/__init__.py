"""Built-in worklist formats."""

from slgui.api import Component, hookimpl
from slgui_plugins.worklists.bench import BenchSheet
from slgui_plugins.worklists.echo import Echo
from slgui_plugins.worklists.hamilton import Hamilton
from slgui_plugins.worklists.nimbus import Nimbus
from slgui_plugins.worklists.opentrons import OpentronsFlex, OpentronsOT2
from slgui_plugins.worklists.tecan import Tecan

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return [BenchSheet, OpentronsOT2, OpentronsFlex, Tecan, Hamilton, Nimbus, Echo]
