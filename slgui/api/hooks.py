"""The hook through which a plugin hands its components to slgui."""

import pluggy

from slgui.api.component import Component

__all__ = ["API_VERSION", "hookimpl"]

API_VERSION = 1
"""A plugin's module says which version it was written for: `SLGUI_API = 1`."""

hookspec = pluggy.HookspecMarker("slgui")
hookimpl = pluggy.HookimplMarker("slgui")


@hookspec
def slgui_components() -> list[type[Component]]:
    """Return the plugin's component classes. Import nothing heavy until one of them is used."""
    raise NotImplementedError
