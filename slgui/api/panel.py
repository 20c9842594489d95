"""The panel kind of component."""

from slgui.api.component import Component

__all__ = ["Panel"]


class Panel(Component):
    kind = "panel"
