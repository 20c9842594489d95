"""Curve readers: from a potentiostat's file to curves."""

from abc import abstractmethod

from slgui.api.component import Component
from slgui.core.curve import Curve

__all__ = ["Reader"]


class Reader(Component):
    kind = "reader"

    @abstractmethod
    def recognises(self, data: bytes) -> bool:
        """Whether a file's content is of this format."""

    @abstractmethod
    def read(self, data: bytes) -> list[Curve]:
        """The file's curves."""
