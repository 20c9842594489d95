import pytest
from PySide6.QtCore import Qt

from slgui.app.voltammetry.curves import curve_columns, write_columns
from slgui.app.voltammetry.mechanisms import preset
from slgui.app.voltammetry.simulation import simulate_cv
from slgui.gui.simulator.panel import SimulatorPanel
from slgui.gui.tasks import settle


@pytest.fixture
def panel(qtbot):
    qtbot.addWidget(panel := SimulatorPanel())
    panel.show()
    settle()
    return panel


def retype(qtbot, entry, text):
    entry.selectAll()
    qtbot.keyClicks(entry, text)
    qtbot.keyClick(entry, Qt.Key.Key_Return)
    settle()


def test_a_drag_ends_on_the_curve_of_the_last_value(panel):
    for notch in range(500, 760, 10):
        panel.editor.rows["E0.1"].slider.setValue(notch)
    settle()
    ((_, potential, current),) = panel.plot.series.values()
    assert potential[current.argmin()] == pytest.approx(0.3 - 0.030, abs=0.003)
    assert panel.unfinished()


def test_a_refused_value_or_equation_changes_nothing_and_says_why(panel, qtbot):
    before = panel.editor.mechanism
    retype(qtbot, panel.editor.rows["k0.1"].entry, "-1")
    assert "greater than 0" in panel.banner.text
    retype(qtbot, panel.editor.equations[0], "O + e R")
    assert "one arrow" in panel.banner.text
    assert panel.editor.mechanism is before
    assert panel.editor.rows["k0.1"].entry.text() == "0.1"


def test_a_mechanism_built_by_clicks_is_fitted_to_a_dropped_file(panel, qtbot, tmp_path):
    measured = simulate_cv(preset("ec").with_values({"k0.1": 0.1, "kf.2": 0.2, "E0.1": 0.1}))
    write_columns(curve_columns([measured]), tmp_path / "scan.csv")
    next(a for a in panel.editor.add_button.menu().actions() if "First" in a.text()).trigger()
    assert panel.open_files([tmp_path / "scan.csv"])
    settle()
    panel.fit_button.click()
    settle()
    assert float(panel.editor.rows["kf.2"].entry.text()) == pytest.approx(0.2, rel=0.01)
    assert panel.measured.currentWidget() is panel.measured.results
    retype(qtbot, panel.editor.rows["area"].entry, "0,5")
    assert not panel.measured.isTabEnabled(1), "the fit no longer describes the mechanism"


def test_a_wave_of_another_height_is_offered_a_fit_of_its_concentration(panel, tmp_path):
    measured = simulate_cv(preset("e").with_values({"concentration.O": 5}))
    write_columns(curve_columns([measured]), tmp_path / "scan.csv")
    panel.open_files([tmp_path / "scan.csv"])
    settle()
    for button in (panel.fit_button, panel.banner.button):
        button.click()
        settle()
    assert panel.editor.mechanism.species["O"].concentration == pytest.approx(5, rel=1e-3)
