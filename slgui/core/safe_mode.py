"""Safe mode leaves out all that is not built in."""

import os

SAFE = "SLGUI_SAFE"
"""A variable of the environment, so that worker processes follow."""


def safe_mode() -> bool:
    return os.environ.get(SAFE, "") not in ("", "0")
