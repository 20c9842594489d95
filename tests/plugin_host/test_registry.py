import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

from slgui import Campaign
from slgui.api import Model
from slgui.api.checks import check_component
from slgui.core.design import Design
from slgui.core.errors import InputError, PluginError
from slgui.core.experiment import Result
from slgui.plugin_host.registry import Registry, registry

PLUGIN = """
from slgui.api import Model, hookimpl
SLGUI_API = {version}
class Sulky(Model):
    name, title, help = "sulky", "Sulky", "Raises."
    requires, extra = {requires}, "big"
    def fit(self, data, candidates, fitting):
        raise RuntimeError("not today")
@hookimpl
def slgui_components():
    return [Sulky]
"""
SPEC = {
    "parameter": [{"name": "a", "kind": "number", "min": 0, "max": 9, "step": 1}],
    "objective": [{"name": "y", "goal": "maximize"}],
}


@pytest.fixture
def point(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def point(name, source=PLUGIN, version=1, requires=()):
        (tmp_path / f"{name}.py").write_text(source.format(version=version, requires=requires))
        monkeypatch.delitem(sys.modules, name, raising=False)
        return EntryPoint(name, name, "slgui")

    return point


def test_broken_plugins_are_listed_with_their_reason_and_the_rest_work(point):
    found = Registry(
        [
            point("crashes", "import not_installed_anywhere"),
            point("exits", "raise SystemExit(3)"),
            point("future", version=2),
            point("works"),
            point("twin"),
        ]
    )
    problems = {listing.origin: listing.problem for listing in found.listings}
    assert "not_installed_anywhere" in problems["crashes"]
    assert "SystemExit" in problems["exits"]
    assert "SLGUI_API = 2" in problems["future"]
    assert "already has" in problems["twin"]
    assert [model.__module__ for model in found.usable(Model)] == ["works"]


def test_a_component_without_its_extra_says_what_to_install(point):
    with pytest.raises(PluginError, match=r"needy\[big\]"):
        Registry([point("needy", requires=("not_installed_anywhere",))]).make(Model, "sulky")


def test_a_wrong_setting_is_named():
    with pytest.raises(InputError, match=r"The model 'random-forest': colour"):
        registry().make(Model, {"name": "random-forest", "colour": "red"})


def test_a_plugin_that_raises_or_is_gone_is_named_and_costs_no_result(point, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(registry(), "listings", registry().listings + Registry([point("p")]).listings)
        campaign = Campaign.create(tmp_path / "a.slgui", Design.parse(SPEC | {"model": "sulky"}))
        batch = campaign.plan(2)
        with campaign.change("Measured") as change:
            change.put_experiments([e.with_results({"y": Result(i)}) for i, e in enumerate(batch)])
        with pytest.raises(PluginError, match=r"The model 'sulky' failed. RuntimeError: not today"):
            campaign.suggest(1)
    reopened = Campaign.open(campaign.path)
    assert reopened.experiments().y.tolist() == [0, 1]
    with pytest.raises(PluginError, match=r"no model 'sulky'.*install"):
        reopened.suggest(1)


def test_listing_plugins_imports_nothing_heavy():
    script = (
        "import sys, slgui.plugin_host.registry as host\n"
        "assert len(host.registry().listings) > 10\n"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {"PySide6", "pandas", "scipy", "sklearn", "numba", "jax", "matplotlib", "pint"}
    assert not heavy & set(loaded.stdout.split())


def test_every_built_in_plugin_loads():
    assert [x.problem for x in registry().listings if x.component is None] == []


def test_the_contract_check_finds_a_model_that_raises(point):
    with pytest.raises((RuntimeError, AssertionError), match="not today"):
        check_component(Registry([point("p")]).get(Model, "sulky"))
