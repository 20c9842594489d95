"""The log file, shared by the window, the command line and their worker processes."""

import logging
from contextlib import suppress
from pathlib import Path

from slgui.core.folders import user_folder

LARGEST = 1_000_000
"""Bytes. A larger log becomes slgui.old.log."""


def log_file() -> Path:
    return user_folder("logs") / "slgui.log"


class _Appender(logging.Handler):
    """Holds the file only while it writes: Windows cannot rename one that a program has open."""

    def emit(self, record: logging.LogRecord) -> None:
        path = log_file()
        with suppress(OSError):
            if path.stat().st_size > LARGEST:
                path.replace(path.with_suffix(".old.log"))
        with suppress(OSError):  # a full disk or a read-only profile must not add a second fault
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{self.format(record)}\n")


_handler = _Appender()
_handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
log = logging.getLogger("slgui")
log.setLevel(logging.INFO)
log.addHandler(_handler)
# A plugin that sets up logging for itself would otherwise print our tracebacks.
log.propagate = False
