"""Built-in voltammetry."""

from slgui.api import Component, hookimpl

SLGUI_API = 1


@hookimpl
def slgui_components() -> list[type[Component]]:
    return []
