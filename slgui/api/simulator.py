"""The simulator kind of component."""

from slgui.api.component import Component

__all__ = ["Simulator"]


class Simulator(Component):
    kind = "simulator"
