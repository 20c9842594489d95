"""A plot as a PNG, SVG or CSV file."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QImageWriter, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from slgui.app.tables import guard, write_bytes

KINDS = "PNG picture (*.png);;SVG drawing (*.svg);;CSV table (*.csv)"
SHARPNESS = 3


def picture(view: Any) -> QImage:
    image = QImage(view.size() * SHARPNESS, QImage.Format.Format_RGB32)
    _render(view, image, SHARPNESS)
    return image


def save(
    path: Path, view: Any, labels: tuple[str, str], series: Iterable[tuple[str, Any, Any]]
) -> None:
    if path.suffix.lower() == ".csv":
        rows = [(name, *pair) for name, x, y in series for pair in zip(x, y, strict=True)]
        csv.writer(text := io.StringIO()).writerows(
            [guard(cell) if isinstance(cell, str) else cell for cell in cells]
            for cells in [("series", labels[0] or "x", labels[1] or "y"), *rows]
        )
        write_bytes(path, text.getvalue().encode("utf-8-sig"))
    else:
        write_bytes(path, _drawing(view, path.suffix.lower() == ".svg"))


def _drawing(view: Any, svg: bool) -> bytes:
    buffer = QBuffer()
    if svg:
        # pyqtgraph's own SVG exporter fails with current Qt.
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setSize(view.size())
        generator.setViewBox(view.rect())
        generator.setResolution(view.logicalDpiX())
        _render(view, generator, 1)
    else:
        QImageWriter(buffer, b"png").write(picture(view))
    return bytes(buffer.data().data())


def _render(view: Any, device: QPaintDevice, scale: int) -> None:
    items = [item for item in view.scene().items() if hasattr(item, "setExportMode")]
    target = QRectF(0, 0, view.width() * scale, view.height() * scale)
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(target, view.backgroundBrush())
        for item in items:
            item.setExportMode(True, {"antialias": True, "resolutionScale": scale})
        view.scene().prepareForPaint()
        view.scene().render(painter, target, view.mapToScene(view.rect()).boundingRect())
        for item in items:
            item.setExportMode(False)
