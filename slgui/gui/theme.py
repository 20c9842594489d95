"""The light and dark themes."""

from pathlib import Path
from string import Template
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import slgui_resources
from slgui.gui.files import preferences

RESOURCES = Path(slgui_resources.__file__).parent


class Colours(NamedTuple):
    window: str
    surface: str
    hover: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    accent: str
    primary: str
    primary_hover: str
    selection: str
    error: str
    info_fill: str
    success_fill: str
    warning_fill: str
    error_fill: str


LIGHT = Colours(
    window="#f5f6f8",
    surface="#ffffff",
    hover="#eceff3",
    border="#dfe3e8",
    outline="#c8ced6",
    text="#1c232c",
    muted="#5b6674",
    faint="#949da9",
    accent="#1c66d1",
    primary="#1c66d1",
    primary_hover="#1553ad",
    selection="#d4e4fb",
    error="#b3261e",
    info_fill="#e6effc",
    success_fill="#e1f3e8",
    warning_fill="#fdf1d6",
    error_fill="#fbe5e3",
)
DARK = Colours(
    window="#171a1f",
    surface="#20242b",
    hover="#2a2f38",
    border="#323842",
    outline="#454d59",
    text="#e6e9ee",
    muted="#a0a9b6",
    faint="#6d7683",
    accent="#79b0ff",
    primary="#2a6fd6",
    primary_hover="#3b80e8",
    selection="#2b4568",
    error="#ff9289",
    info_fill="#22344e",
    success_fill="#1d3a2b",
    warning_fill="#43381b",
    error_fill="#4a2624",
)


class Theme(QObject):
    changed = Signal()
    colours = LIGHT

    def apply(self, name: str) -> None:
        """`name` is "light", "dark", or "system" to follow the desktop."""
        application = cast(QApplication, QApplication.instance())
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        hints = application.styleHints()
        hints.setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))
        dark = schemes.get(name, hints.colorScheme()) == Qt.ColorScheme.Dark
        self.colours = DARK if dark else LIGHT
        application.setPalette(_palette(self.colours))
        sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
        icons = (RESOURCES / "icons").as_posix()
        application.setStyleSheet(sheet.substitute(self.colours._asdict(), icons=icons))
        self.changed.emit()


theme = Theme()


def dress(application: Any) -> None:
    """Give the application its name, icon, style and the theme that the user last chose."""
    application.setApplicationName("slgui")
    application.setStyle("Fusion")
    application.setWindowIcon(icon("slgui"))
    theme.apply(str(preferences().value("theme", "system")))


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    texts = [role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText]
    for roles, colour in (
        (texts, colours.text),
        ([role.Base, role.ToolTipBase], colours.surface),
        ([role.AlternateBase], colours.window),
        ([role.Highlight], colours.selection),
        ([role.PlaceholderText], colours.faint),
        ([role.Link, role.LinkVisited, role.Accent], colours.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
