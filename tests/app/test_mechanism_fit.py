from dataclasses import replace

import numpy as np
import pytest

from slgui.api import Curve, InputError
from slgui.app.voltammetry.curves import read_curves
from slgui.app.voltammetry.mechanism_fit import fit_mechanism
from slgui.app.voltammetry.mechanisms import preset
from slgui.app.voltammetry.simulation import simulate_cv, simulate_many


def noisy(curve, seed=0):
    sd = 0.01 * np.abs(curve.current).max()
    return replace(curve, current=np.random.default_rng(seed).normal(curve.current, sd))


def test_constants_are_recovered_from_noisy_curves_and_a_far_first_guess():
    truth = {"E0.1": -0.25, "k0.1": 0.02, "kf.2": 2.5}
    curves = simulate_many(preset("ec").with_values(truth), {"scan_rate": [0.2, 2]})
    start = preset("ec").with_values({"E0.1": 0.3, "kf.2": 500})
    fit = fit_mechanism(start, [noisy(curve, seed) for seed, curve in enumerate(curves)])
    for estimate in fit.estimates:
        value = truth[estimate.quantity.name]
        assert estimate.quantity.value == pytest.approx(value, rel=0.05)
        assert (
            abs(estimate.quantity.value - value) < estimate.high - estimate.low < 0.2 * abs(value)
        )
    assert (fit.notes, fit.misfit) == ((), pytest.approx(0.01, rel=0.1))


def test_each_curve_may_have_its_own_concentration():
    mechanism, amounts = preset("catalytic"), [20, 80]
    curves = simulate_many(mechanism.with_values({"kf.2": 3000}), {"concentration.A": amounts})
    each = [{"concentration.A": amount} for amount in amounts]
    (estimate,) = fit_mechanism(mechanism, list(map(noisy, curves)), ["kf.2"], each).estimates
    assert estimate.quantity.value == pytest.approx(3000, rel=0.02)


def test_the_rate_constant_of_another_simulator_s_curve_is_recovered(data):
    path = data / "simulated_cv" / "dimerisation.toml"
    fit = fit_mechanism(
        preset("dimerisation").with_values({"area": 1}),
        read_curves(path.with_suffix(".csv")),
        ["kf.2"],
    )
    assert fit.mechanism.quantity("kf.2").value == pytest.approx(5000, rel=0.005)


@pytest.mark.parametrize("points", [slice(0, 250), slice(0, 700), slice(None)])
def test_a_sweep_is_read_from_a_partial_or_repeated_curve_that_starts_in_the_middle(points):
    base = preset("e").with_values({"E0.1": -0.1})
    sweep = base.sweep.replace(start=0.2, second_vertex=0.5, cycles=2)
    whole = simulate_cv(base.replace(sweep=sweep).with_values({"diffusion": 4e-6}), 1600)
    curve = Curve.of(whole.potential[points], whole.current[points] + 1e-6, whole.time[points])
    fit = fit_mechanism(base, curve, ["diffusion"])
    assert fit.estimates[0].quantity.value == pytest.approx(4e-6, rel=1e-3)
    assert fit.misfit < 5e-4


def test_what_the_curve_cannot_tell_is_not_claimed():
    curve = noisy(simulate_cv(preset("e").with_values({"k0.1": 100})))
    fit = fit_mechanism(preset("e"), curve, ["E0.1", "k0.1", "area", "concentration.O"])
    assert [estimate.determined for estimate in fit.estimates] == [True, False, False, False]
    assert fit.estimates[1].low > 0.01 and fit.estimates[1].high >= 100


def test_a_wrong_mechanism_is_called_out():
    fit = fit_mechanism(preset("e"), simulate_cv(preset("ee")), ["E0.1"])
    assert "more than noise explains" in fit.notes[0]


def test_a_fit_that_cannot_be_made_says_why():
    curve = simulate_cv(preset("e"))
    with pytest.raises(InputError, match="scan rate"):
        fit_mechanism(preset("e"), replace(curve, scan_rate=None))
    with pytest.raises(InputError, match=r"no quantity 'kf\.1'"):
        fit_mechanism(preset("e"), curve, ["kf.1"])
    with pytest.raises(InputError, match="cannot be fitted"):
        fit_mechanism(preset("e"), curve, ["area"], [{"area": 1}])


def test_a_resistance_and_area_among_the_corrections_are_simulated():
    truth = preset("e").with_values({"k0.1": 0.01, "resistance": 500, "area": 0.2})
    corrections = {"resistance": 500, "area": 0.2}
    found = fit_mechanism(preset("e"), simulate_cv(truth, 300), ["k0.1"], corrections=corrections)
    assert found.estimates[0].quantity.value == pytest.approx(0.01, rel=0.01)
