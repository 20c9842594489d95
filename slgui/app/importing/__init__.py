"""The one path by which results come in: from a file, a drop, a paste, a DataFrame or typing."""

from slgui.app.importing.previews import (
    KINDS,
    Line,
    Preview,
    add_results,
    apply,
    awaited_results,
    preview,
    preview_typed,
)

__all__ = [
    "KINDS",
    "Line",
    "Preview",
    "add_results",
    "apply",
    "awaited_results",
    "preview",
    "preview_typed",
]
