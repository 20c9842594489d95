"""Curve readers: from a potentiostat's file to curves."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from slgui.api.component import Component
from slgui.core.curve import Curve
from slgui.core.value import Floats

__all__ = ["NumberTable", "Reader"]


@dataclass(frozen=True)
class NumberTable:
    headers: Sequence[str]
    column: Callable[[int], Floats]
    """The numbers under a header, by its position; NaN where a cell holds none."""


class Reader(Component):
    """Files are told apart by content, never by name."""

    kind = "reader"

    @abstractmethod
    def recognises(self, data: bytes) -> bool:
        """Whether a file's content is of this format. Asked of every file, so look at little."""

    @abstractmethod
    def read(self, data: bytes) -> list[Curve]:
        """One curve per measurement, best built with `Curve.of`.

        A file that was cut short gives the points that it has, and a note that says so. A file
        that gives none raises `InputError`; slgui adds the file's name to the message.
        """

    def read_table(self, table: NumberTable) -> list[Curve]:
        """The curves in a sheet or workbook, if `supports` holds "tables"; else none.

        Asked when no reader recognises a file, once slgui has found the table in it.
        """
        return []
