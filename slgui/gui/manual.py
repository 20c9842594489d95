"""The manual, read offline."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from slgui.gui.theme import RESOURCES, theme
from slgui.gui.widgets import MARGINS, row

FIRST = ("tutorial", "window")
PICTURE_WIDTH = 860


def manual_folder() -> Path:
    """The wheel carries the manual among its resources; a checkout has it at the top."""
    packed = RESOURCES / "docs"
    return packed if packed.is_dir() else RESOURCES.parents[1] / "docs"


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(name).toLocalFile())
        if image.width() > PICTURE_WIDTH:
            ratio = self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            image = image.scaledToWidth(int(PICTURE_WIDTH * ratio), smooth)
            image.setDevicePixelRatio(ratio)
        return image


class ManualPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        folder = manual_folder()
        self.pages = sorted(
            folder.rglob("*.md"), key=lambda p: (p.parent != folder, p.stem not in FIRST, p)
        )
        self.contents, self.reader = QListWidget(), _Reader()
        self.contents.setProperty("role", "pages")
        self.contents.setFixedWidth(270)
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([_title(page, folder) for page in self.pages])
        self.contents.currentRowChanged.connect(self._open_row)
        self.reader.setOpenLinks(False)
        self.reader.anchorClicked.connect(self._follow)
        self.setLayout(layout := row(self.contents, self.reader, spacing=16))
        layout.setContentsMargins(*MARGINS)

    def show_page(self, name: str) -> None:
        wanted = manual_folder() / f"{name}.md"
        self.contents.setCurrentRow(self.pages.index(wanted) if wanted in self.pages else 0)

    def _follow(self, link: QUrl) -> None:
        target = self.reader.source().resolved(link)
        if target.scheme() in ("http", "https"):
            QDesktopServices.openUrl(target)
        elif (path := Path(target.toLocalFile())) in self.pages:
            self.contents.setCurrentRow(self.pages.index(path))

    def _open_row(self, place: int) -> None:
        self.reader.setSource(QUrl.fromLocalFile(self.pages[place]))
        document = self.reader.document()
        document.setDocumentMargin(20)
        # Qt's Markdown reader leaves no room around headings, or inside tables.
        block = document.begin()
        while block.isValid():
            if (style := block.blockFormat()).headingLevel() > 1:
                style.setTopMargin(20)
                style.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(style)
            block = block.next()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                ruled = frame.format()
                ruled.setCellPadding(5)
                ruled.setBorderBrush(QColor(theme.colours.border))
                frame.setFormat(ruled)


def _title(page: Path, folder: Path) -> str:
    heading = re.search(r"(?m)^# (.+)", page.read_text(encoding="utf-8"))
    title = heading[1].replace("`", "") if heading else page.stem
    section = page.parent.name.capitalize()
    return title if page.parent == folder or title.startswith(section) else f"{section}: {title}"
