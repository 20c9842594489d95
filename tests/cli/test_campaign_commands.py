import io
import subprocess
import sys

import pandas as pd
import pytest

from slgui.cli.main import main

SPEC = """
name = "Example"
seed = 1
constraints = ["Ni + Fe >= 0.2"]

[[parameter]]
name = "temperature"
kind = "number"
unit = "°C"
min = 90
max = 120
step = 5

[[parameter]]
name = "ligand"
kind = "choice"
values = ["XPhos", "SPhos", "None"]

[[parameter]]
name = "metals"
kind = "mixture"
components = ["Ni", "Fe", "Co", "Mn", "Ce", "La"]
step = 0.1
max_components = 4

[[objective]]
name = "overpotential"
unit = "V"
goal = "minimize"
"""
COLUMNS = ["temperature", "ligand", "Ni", "Fe", "Co", "Mn", "Ce", "La", "overpotential"]


@pytest.fixture
def slgui(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.toml").write_text(SPEC, encoding="utf-8")

    def run(line, *more, status=0):
        code = main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert code == status, err
        return pd.read_csv(io.StringIO(out), keep_default_na=False) if out else err

    return run


def test_a_round_from_specification_to_export(slgui):
    slgui("new a.slgui --spec spec.toml")
    batch = slgui("suggest a.slgui -n 4")
    assert list(batch) == ["id", *COLUMNS]
    assert (batch.overpotential == "").all()
    batch.assign(overpotential=[0.4, 0.35, 0.5, None]).to_csv("results.csv", index=False)
    slgui("add a.slgui results.csv")
    table = slgui("export a.slgui")
    assert list(table)[:11] == ["id", "status", *COLUMNS]
    assert table.status.tolist() == ["measured"] * 3 + ["planned"]
    assert slgui("predict a.slgui results.csv").overpotential_mean[:3].argmin() == 1
    slgui("undo a.slgui")
    assert set(slgui("export a.slgui").status) == {"planned"}
    assert slgui("log a.slgui").what.iloc[-1].startswith("Undid")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("new a.slgui --spec spec.toml", "already exists"),
        ("new b.slgui", "exactly one of"),
        ("new b.slgui --spec missing.toml", "missing.toml"),
        ("new b.slgui --spec spec.toml --model forest", "random-forest"),
        ("new b.slgui --spec spec.toml --acquisition ucb --set exploitation=7", "exploitation"),
        ("new b.slgui --table t.csv --minimize y --maximize y", "both --minimize and --maximize"),
        ("cv export spec.toml --column current", "--column current needs"),
        ("cv analyse spec.toml --correct sign", "--correct sign needs"),
        ("new nowhere/b.slgui --spec spec.toml", "no folder"),
        ("suggest a.slgui -n 0", "Ask for 1 to"),
        ("suggest a.slgui --out nowhere/batch.csv", "no folder"),
        ("suggest a.slgui --out a.slgui", "cannot hold a table"),
        ("suggest a.slgui --out batch.xls", "as .csv or .xlsx"),
        (f"suggest a.slgui --out {'n' * 246}.csv", "cannot be written"),
        ("suggest spec.toml", "not a campaign file"),
        ("suggest b.slgui", "no campaign file"),
        ("run a.slgui --budget 5", "by hand"),
        ("undo a.slgui", "nothing to undo"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(slgui, tmp_path, line, words):
    slgui("new a.slgui --spec spec.toml")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    message = slgui(line, status=2)
    assert words in message
    assert len(message.splitlines()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("command", ["score", "analyse"])
def test_a_curve_in_a_folder_that_is_read_is_never_written_over(slgui, tmp_path, command):
    (tmp_path / "raw").mkdir()
    text = "E (V),I (A)\n" + "".join(f"{n / 100},{n * 1e-6}\n" for n in range(50))
    (file := tmp_path / "raw" / "a.csv").write_text(text, encoding="utf-8")
    assert "raw data" in slgui(f"cv {command} raw --out raw/a.csv", status=2)
    assert file.read_text(encoding="utf-8") == text


def test_a_campaign_under_any_name_is_never_written_over(slgui):
    slgui("new run.db --spec spec.toml")
    assert "is a campaign" in slgui("export run.db --out run.db", status=2)
    assert len(slgui("suggest run.db -n 2")) == 2


@pytest.mark.parametrize("command", ["suggest", "export"])
def test_a_filled_in_sheet_is_written_over_only_once_it_is_recorded(slgui, tmp_path, command):
    slgui("new a.slgui --spec spec.toml")
    batch = slgui("suggest a.slgui -n 2")
    batch.assign(overpotential=[0.4, 0.5]).to_csv("batch.csv", index=False)
    assert "not recorded yet" in slgui(f"{command} a.slgui --out batch.csv", status=2)
    assert "2 matched" in slgui("add a.slgui batch.csv")
    slgui(f"{command} a.slgui --out batch.csv")


def test_predictions_show_a_mixture_in_the_percentages_that_it_came_in(slgui, tmp_path):
    (tmp_path / "t.csv").write_text("Ni,Fe,Co,y\n10,60,30,1\n50,25,25,2\n80,0,20,4\n")
    slgui("new a.slgui --table t.csv --maximize y")
    assert slgui("predict a.slgui t.csv").Ni.tolist() == [10, 50, 80]


def test_candidates_that_the_design_rules_out_are_counted(slgui, tmp_path):
    rows = "90,XPhos,1,0\n92,XPhos,1,0\n90,SPhos,0.5,0.5\n"
    (tmp_path / "pool.csv").write_text("temperature,ligand,Ni,Fe\n" + rows)
    (tmp_path / "spec.toml").write_text('candidates = "pool.csv"' + SPEC, encoding="utf-8")
    assert "1 of the listed candidates" in slgui("new a.slgui --spec spec.toml")


def test_a_replay_answers_a_bound_as_a_bound(slgui, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,<5\n2,\n3,40\n4,>99\n")
    slgui("new a.slgui --replay t.csv --maximize y")
    slgui("run a.slgui --budget 3")
    table = slgui("export a.slgui").sort_values("x")
    assert table[["y", "y_bound"]].to_numpy().tolist() == [[5, "<"], [40, ""], [99, ">"]]


def test_a_replay_finds_most_of_a_real_plates_top(slgui, data):
    plate = data / "oer" / "plate_3496.csv"
    slgui("new a.slgui --minimize overpotential --replay", plate)
    slgui("run a.slgui --budget 100 --batch 4")
    found = slgui("export a.slgui").overpotential
    assert len(found) == 100
    # Random choice finds one of the 21; a single run is held to less than the average of 16.
    assert (found <= pd.read_csv(plate).overpotential.nsmallest(21).max() + 1e-9).sum() >= 12


def test_python_and_the_command_line_load_no_qt():
    script = (
        "import sys, slgui, slgui.cli.main\n"
        "slgui.cli.main.build()\n"
        "assert 'pandas' not in sys.modules\n"
        "[getattr(slgui, name) for name in slgui.__all__]\n"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
