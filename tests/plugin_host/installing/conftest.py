import os
import subprocess
import sys

import pytest

from slgui.app.installation import plugins
from slgui.plugin_host.registry import registry


@pytest.fixture(autouse=True)
def home(_own_home, tmp_path, monkeypatch):
    """An awkward folder, no index, and a process that forgets the plugins afterwards."""
    home = tmp_path / "Müller's stick #1" / "user data"
    monkeypatch.setenv("SLGUI_HOME", str(home))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    registry.cache_clear()
    yield home
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
    registry.cache_clear()


@pytest.fixture
def no_trial(monkeypatch):
    """Spares the trial start where it is not what is tested."""
    monkeypatch.setattr(plugins, "vet", lambda *arguments, progress: None)


@pytest.fixture
def slgui(tmp_path):
    """Runs the command as the installed launchers do, with no terminal to answer on."""

    def run(*arguments):
        command = [sys.executable, "-I", "-X", "utf8", "-m", "slgui", *map(str, arguments)]
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", cwd=tmp_path
        )

    return run
