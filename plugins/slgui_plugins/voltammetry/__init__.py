"""Built-in voltammetry: the simulator, the S-shape oracles and a simulated potentiostat."""

from slgui.api import Component, hookimpl
from slgui_plugins.voltammetry.oracles import ORACLES, Bifunctional
from slgui_plugins.voltammetry.potentiostat import SimulatedPotentiostat
from slgui_plugins.voltammetry.solver import PlanarDiffusion

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return [PlanarDiffusion, *ORACLES, Bifunctional, SimulatedPotentiostat]
