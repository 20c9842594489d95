import pandas as pd
import pytest

from slgui import Campaign
from slgui.cli.main import main


@pytest.fixture
def table(tmp_path):
    rows = [
        f"{t};{ligand};{t / 8 + len(ligand)}".replace(".", ",")
        for t in range(9)
        for ligand in ("A", "None")
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(["T (°C);ligand;Yield (%)", *rows]), "cp1252")
    return str(path)


def test_backtest_writes_picks_and_metrics(table, tmp_path, capsys):
    options = "--acquisition ucb --set exploitation=0.5 --budget 7 --batch 3 --runs 2 --no-report"
    out = tmp_path / "out"
    assert (
        main(["backtest", table, "--maximize", "Yield", "--out", str(out), *options.split()]) == 0
    )
    picks = pd.read_csv(out / "picks.csv")
    assert picks["step"].tolist() == [*range(1, 8)] * 2
    assert not picks.duplicated(["run", "row"]).any()
    assert picks["value"].tolist() == [r // 2 / 8 + (1, 4)[r % 2] for r in picks["row"]]
    assert pd.read_csv(out / "metrics.csv")["all_random"].iloc[-1] == pytest.approx(7 / 18)
    assert "Find many good ones" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    ["", "--maximize Yield --minimize Yield", "--maximize Yield --model forrest",
     "--maximize Yield --batch x", "--maximize Yield --preset paper-models"],
)  # fmt: skip
def test_a_wrong_option_exits_with_2_and_writes_nothing(table, tmp_path, options):
    assert main(["backtest", table, "--out", str(tmp_path / "out"), *options.split()]) == 2
    assert not (tmp_path / "out").exists()


def test_datasets_lists_citations_and_licences(capsys):
    assert main(["datasets"]) == 0
    assert "10.22002/D1.1345" in capsys.readouterr().out


def test_the_demo_says_that_it_is_simulated_saves_plots_and_overwrites_no_campaign(
    tmp_path, capsys
):
    (tmp_path / "demo.slgui").write_text("mine")
    assert main(["demo", "--out", str(tmp_path), "--budget", "5"]) == 0
    assert "simulated" in capsys.readouterr().err
    assert (tmp_path / "demo.slgui").read_text() == "mine"
    assert len(Campaign.open(tmp_path / "demo-2.slgui").experiments()) == 5
    for name in ("progress", "map-measured", "map-predicted"):
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
