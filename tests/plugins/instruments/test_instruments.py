import numpy as np
import pandas as pd
import pytest

from slgui.api import Bench, Design, Experiment, InputError
from slgui_plugins.instruments.replay import Replay
from slgui_plugins.instruments.simulated_plate import PlateSettings, SimulatedPlate

METALS = ["Ni", "Fe", "Co", "Mn", "Ce", "La"]
TABLE = pd.DataFrame({"t": [90, 90, 105], "ligand": ["A", "A", "None"], "y": [1.0, 2.0, 7.0]})


def reactions():
    return Design.parse(
        {
            "parameter": [
                {"name": "t", "kind": "number", "values": [90, 105]},
                {"name": "ligand", "kind": "choice", "values": ["A", "None"]},
            ],
            "objective": [{"name": "y", "goal": "maximize"}],
        }
    )


def plate(unit="V", metals=METALS):
    return Design.parse(
        {
            "parameter": [{"name": "metals", "kind": "mixture", "components": metals}],
            "objective": [{"name": "eta", "unit": unit, "goal": "minimize"}],
        }
    )


def test_a_replay_answers_with_the_mean_of_replicates():
    batch = [
        Experiment("a", {"t": 105.0, "ligand": "None"}),
        Experiment("b", {"t": 90.0, "ligand": "A"}),
    ]
    answers = Replay().measure(batch, Bench(reactions(), table=TABLE))
    assert [(m.id, m.results["y"].value) for m in answers] == [("a", 7.0), ("b", 1.5)]


def test_a_replay_answers_what_it_can_then_names_what_the_table_lacks():
    batch = [
        Experiment("a", {"t": 105.0, "ligand": "A"}),
        Experiment("b", {"t": 90.0, "ligand": "A"}),
    ]
    answers = Replay().measure(batch, Bench(reactions(), table=TABLE))
    assert next(answers).id == "b"
    with pytest.raises(InputError, match="conditions of a"):
        next(answers)


def test_a_replay_without_a_table_says_so():
    with pytest.raises(InputError, match="no table to replay"):
        Replay().truth(TABLE, Bench(reactions()))


def test_the_simulated_plate_measures_its_own_truth_in_the_objectives_unit():
    table = pd.DataFrame(np.random.default_rng(0).dirichlet(np.ones(6), 20), columns=METALS)
    batch = [Experiment(str(i), row) for i, row in enumerate(table.to_dict("records"))]
    volts = SimulatedPlate().truth(table, Bench(plate()))["eta"].to_numpy()
    measured = [m.results["eta"].value for m in SimulatedPlate().measure(batch, Bench(plate("mV")))]
    assert measured == pytest.approx(1000 * volts, abs=1e-3)
    assert ((volts > 0.25) & (volts < 0.6)).all()
    other = SimulatedPlate(PlateSettings(plate=1)).truth(table, Bench(plate()))["eta"]
    assert np.abs(other - volts).max() > 0.01


def test_the_simulated_plate_refuses_another_design():
    with pytest.raises(InputError, match="six metals"):
        SimulatedPlate().truth(pd.DataFrame(), Bench(plate(metals=METALS[:3])))
