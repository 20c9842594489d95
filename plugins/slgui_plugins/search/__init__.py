"""Built-in active search: models and acquisitions for finding many successes."""

from slgui.api import Component, hookimpl
from slgui_plugins.search.limits import Limits
from slgui_plugins.search.neighbours import NearestNeighbours
from slgui_plugins.search.policies import Ens, Greedy, TwoStep

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return [Limits, NearestNeighbours, Greedy, TwoStep, Ens]
