import numpy as np
import pytest

from slgui.core.errors import InputError
from slgui.core.mechanism import Mechanism, Step, Sweep, parse_equation


def table(*reactions, **changes):
    return {
        "species": {"O": {"concentration": 1}, "R": {}, "Z": {}},
        "reaction": [{"equation": "O + e = R", "E0": 0, "k0": 1}, *reactions],
        "sweep": {"start": 0.5, "vertex": -0.5, "scan_rate": 0.1},
    } | changes


@pytest.mark.parametrize(
    ("equation", "step"),
    [
        ("O + e = R", Step(("O",), ("R",), 1, True)),
        ("O+e-=R", Step(("O",), ("R",), 1, True)),
        ("R ⇌ O + e⁻", Step(("O",), ("R",), 1, True)),
        ("R - e = O", Step(("O",), ("R",), 1, True)),
        ("O + 2e = R", Step(("O",), ("R",), 2, True)),
        ("Fe3+ + e = Fe2+", Step(("Fe3+",), ("Fe2+",), 1, True)),
        ("2 R → Z", Step(("R", "R"), ("Z",), 0, False)),
        ("R+H+ <=> RH+", Step(("R", "H+"), ("RH+",), 0, True)),
    ],
)
def test_equations_are_understood_as_chemists_write_them(equation, step):
    assert parse_equation(equation) == step


@pytest.mark.parametrize(
    ("reaction", "cause"),
    [
        ({"equation": "R -> X", "kf": 1}, "reaction 2 .* no species 'X'"),
        ({"equation": "R Z", "kf": 1}, "one arrow"),
        ({"equation": "R ->", "kf": 1}, "species is missing"),
        ({"equation": "R -> R", "kf": 1}, "nothing changes"),
        ({"equation": "R + R + R -> Z", "kf": 1}, "one or two reactants"),
        ({"equation": "R + Z + e = O", "E0": 0, "k0": 1}, "step of its own"),
        ({"equation": "R + e = Z", "E0": 0}, "needs k0"),
        ({"equation": "R = Z", "kf": 1}, "needs kb"),
        ({"equation": "R -> Z", "kf": 1, "kb": 2}, "has no kb"),
        ({"equation": "R -> Z", "kf": -1}, "kf: this should be greater"),
        ({"equation": "R -> Z", "kf": float("nan")}, "finite"),
    ],
)
def test_an_impossible_step_is_refused_with_its_cause(reaction, cause):
    with pytest.raises(InputError, match=cause):
        Mechanism.parse(table(reaction))


def test_a_mechanism_needs_an_electron_transfer_and_something_in_solution():
    with pytest.raises(InputError, match="needs an electron transfer"):
        Mechanism.parse(table(reaction=[{"equation": "O -> R", "kf": 1}]))
    with pytest.raises(InputError, match="every concentration is zero"):
        Mechanism.parse(table(species={"O": {}, "R": {}}))


def test_quantities_are_changed_by_name_and_carry_their_units():
    mechanism = Mechanism.parse(table({"equation": "R + R = Z", "kf": 1, "kb": 2}))
    values = dict.fromkeys(mechanism.quantities, 0.25) | {"temperature": 300}
    changed = mechanism.with_values(values)
    assert {name: q.value for name, q in changed.quantities.items()} == values
    assert [changed.quantity(name).unit for name in ("kf.2", "kb.2")] == ["1/(M s)", "1/s"]
    shared = mechanism.with_values({"diffusion": 2e-6})
    assert {species.diffusion for species in shared.species.values()} == {2e-6}


def test_a_sweep_from_the_middle_passes_both_vertices_in_every_cycle():
    sweep = Sweep(start=0, vertex=-1, second_vertex=2, scan_rate=1, cycles=2)
    swept, potential = sweep.corners()
    assert swept.tolist() == [0, 1, 4, 7, 10, 12]
    assert potential.tolist() == [0, -1, 2, -1, 2, 0]
    assert sweep.cycle(np.array([0.1, 5.9, 6.1, 11.9])).tolist() == [1, 1, 2, 2]
