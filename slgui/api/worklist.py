"""The worklist kind of component."""

from slgui.api.component import Component

__all__ = ["WorklistFormat"]


class WorklistFormat(Component):
    kind = "worklist"
