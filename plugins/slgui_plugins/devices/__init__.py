"""Built-in devices: real instruments, and ways to reach any other."""

from slgui.api import Component, hookimpl
from slgui_plugins.devices.command import ExternalCommand
from slgui_plugins.devices.folder import WatchedFolder
from slgui_plugins.devices.methodscript import PalmSens
from slgui_plugins.devices.rodeostat import Rodeostat
from slgui_plugins.devices.scpi import SourceMeter
from slgui_plugins.devices.sila import SilaServer

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return [WatchedFolder, PalmSens, Rodeostat, SourceMeter, SilaServer, ExternalCommand]
