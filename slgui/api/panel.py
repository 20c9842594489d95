"""Panels: tools that open as a tab of the window."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from slgui.api.component import Component
from slgui.core.progress import Progress

__all__ = ["Panel", "Window"]


class Window(Protocol):
    """What a panel may ask of the window."""

    def run(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None = None,
        text: str = "Working…",
    ) -> None:
        """Call `work` in the background, with progress and Cancel; then `done(result)`."""

    def say(self, text: str) -> None:
        """Show a message above the panel."""

    def campaigns(self) -> list[Path]:
        """The files of the campaigns that are open."""

    def open_campaign(self, path: Path) -> None:
        """Show a campaign in its tab."""


class Panel(Component):
    """Listed under Tools. A form for its settings stands above it, and a change builds it anew."""

    kind = "panel"

    @abstractmethod
    def build(self, window: Window) -> Any:
        """A new QWidget. Import PySide6 in here, so that the command line need not load it."""
