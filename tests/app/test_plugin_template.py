import os
import subprocess
import sys
import tomllib
from importlib.metadata import EntryPoint

import pytest

from slgui.app.installation.plugin_template import KINDS, write_plugin
from slgui.core.errors import InputError
from slgui.plugin_host.registry import Registry


def test_a_new_plugin_of_every_kind_loads_and_passes_its_own_tests(tmp_path, monkeypatch):
    folder = tmp_path / "slgui-ph_meter"
    write_plugin(folder, KINDS)
    tested = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", folder],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert tested.returncode == 0, tested.stdout
    monkeypatch.syspath_prepend(folder)
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    found = Registry(EntryPoint(*x, "slgui") for x in project["entry-points"]["slgui"].items())
    assert {(x.kind, x.name, x.state) for x in found.listings} == {
        (kind, "ph-meter", "ready") for kind in KINDS
    }


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("3d-printer", "model", "Start with a letter"),
        ("json", "model", "already uses"),
        ("pump", "instrumnet", "Did you mean 'instrument'"),
        ("taken", "model", "already exists"),
    ],
)
def test_a_plugin_that_could_not_work_is_not_written(tmp_path, name, kind, cause):
    (tmp_path / "taken" / "notes").mkdir(parents=True)
    with pytest.raises(InputError, match=cause):
        write_plugin(tmp_path / name, [kind])
    assert len(list(tmp_path.rglob("*"))) == 2
