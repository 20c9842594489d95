import os
import subprocess
import sys

import pytest

from slgui.__main__ import main
from slgui.app.installation import plugins
from slgui.core import log


@pytest.fixture
def status(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["slgui", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return run


def test_an_unforeseen_error_gives_one_line_that_names_the_log(status, monkeypatch, capsys):
    monkeypatch.setattr(plugins, "component_rows", lambda: 1 / 0)
    assert status("plugins", "list") == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.endswith(str(log.log_file()))
    assert "Traceback" in log.log_file().read_text(encoding="utf-8")


def test_a_command_runs_with_no_console(status, monkeypatch, tmp_path):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    assert status("plugins", "list") == 0
    assert status("plugins", "remove", "nothing") == 2
    sys.stdout.close()
    sys.stderr.close()


@pytest.mark.parametrize("arguments", [["--version"], ["plugins", "list"]])
def test_a_closed_pipe_is_quiet(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-I", "-m", "slgui", *arguments]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_log_stays_small_and_a_folder_that_cannot_hold_it_is_no_fault(monkeypatch, tmp_path):
    monkeypatch.setattr(log, "LARGEST", 1000)
    for number in range(200):
        log.log.info("entry %d", number)
    assert sum(path.stat().st_size for path in log.log_file().parent.iterdir()) < 2200
    assert "entry 199" in log.log_file().read_text(encoding="utf-8")
    (tmp_path / "file").touch()
    monkeypatch.setenv("SLGUI_HOME", str(tmp_path / "file"))
    log.log.info("lost")
