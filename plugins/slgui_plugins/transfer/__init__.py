"""Models that learn from earlier campaigns, and the acquisition that maps their boundary."""

from slgui.api import Component, hookimpl
from slgui_plugins.transfer.baselines import BASELINES
from slgui_plugins.transfer.least_confident import LeastConfident
from slgui_plugins.transfer.meta import Maml, Platipus
from slgui_plugins.transfer.multitask import MultiTask
from slgui_plugins.transfer.routine import Routine

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return [MultiTask, Maml, Platipus, *BASELINES, LeastConfident, Routine]
