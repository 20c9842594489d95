"""Per-user folders. `SLGUI_HOME` moves them all, for portable installs and tests."""

import os
from pathlib import Path

from platformdirs import user_data_path


def user_folder(name: str) -> Path:
    """Where `name` (cache, data, logs, plugins, profiles...) lives. It may not exist yet."""
    return Path(os.environ.get("SLGUI_HOME") or user_data_path("slgui", appauthor=False)) / name
