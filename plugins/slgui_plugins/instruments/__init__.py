"""Built-in instruments."""

from slgui.api import Component, hookimpl
from slgui_plugins.instruments.by_hand import ByHand
from slgui_plugins.instruments.replay import Replay
from slgui_plugins.instruments.simulated_plate import SimulatedPlate

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return [ByHand, Replay, SimulatedPlate]
