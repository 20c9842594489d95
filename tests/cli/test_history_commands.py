import io

import pandas as pd
import pytest

from slgui import Campaign
from slgui.cli.main import main
from tests.task_samples import GRADED, amines


@pytest.fixture
def sheet(tmp_path):
    table = amines().rename(columns={"temperature": "T (°C)"})
    table.to_csv(
        path := tmp_path / "amines.csv", index=False, sep=";", decimal=",", encoding="cp1252"
    )
    return str(path)


def printed(capsys):
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_backtest_transfer_writes_a_prediction_for_every_row_and_draw(sheet, tmp_path):
    options = "--task amine --target score --success-at 4 --test-tasks A80,A95 --draws 2 --jobs 1"
    assert main(["backtest-transfer", sheet, *options.split(), "--out", str(tmp_path / "out")]) == 0
    rows = pd.read_csv(tmp_path / "out" / "predictions.csv")
    assert list(rows)[:6] == ["task", "draw", "row", "seen", "predicted", "probability"]
    assert rows["row"].tolist() == [*range(40)] * 2 + [*range(120, 160)] * 2
    assert rows.groupby(["task", "draw"])["seen"].sum().tolist() == [20] * 4


def test_history_previews_adds_lists_and_removes(sheet, tmp_path, capsys):
    campaign = Campaign.create(tmp_path / "new.slgui", GRADED)
    add = ["history", str(campaign.path), sheet, "--column", "temperature=T (°C)"]
    assert main([*add, "--preview"]) == 0
    assert printed(capsys)["temperature"].equals(amines()["temperature"])
    assert main([*add, "--task", "amin"]) == 2
    assert "Did you mean 'amine'" in capsys.readouterr().err and campaign.record().seq == 1
    assert main(add) == 0
    assert printed(capsys)["results"].tolist() == [40] * 4
    assert main(["history", str(campaign.path), "--remove", "A85"]) == 0
    assert printed(capsys)["task"].tolist() == ["A80", "A90", "A95"]


def test_routine_says_what_comes_next(tmp_path, capsys):
    path = str(Campaign.create(tmp_path / "new.slgui", GRADED).path)
    assert main(["routine", path]) == 2
    assert main(["routine", path, "--start"]) == 0
    assert "-n 10" in capsys.readouterr().err


def test_one_success_beats_one_failure_five_times_in_six(capsys):
    assert main(["compare-rates", "1/1", "0/1"]) == 0
    assert printed(capsys)["beats 0/1"][0] == pytest.approx(5 / 6, abs=1e-4)
    assert main(["compare-rates", "seven"]) == 2
