from dataclasses import replace

import numpy as np
import pytest

from slgui.api import Cancelled, Fitting, Progress
from slgui_plugins.transfer.baselines import BASELINES
from slgui_plugins.transfer.classes import Examples, OwnScaleExamples
from slgui_plugins.transfer.meta import Maml, MamlSettings, Platipus, PlatipusSettings

PASS_FAIL = {"score": lambda y: 1.0 * (y > 0.3), "threshold": 0.5, "grades": (0, 1)}
SMALL = {"hidden": (24,), "inner_steps": 2, "epochs": 150, "outer_rate": 0.02, "tasks": 4}


def passes(hills, rows):
    history = [hills.task(name, score=PASS_FAIL["score"]) for name in "ABC"]
    return hills.data(history, rows, **PASS_FAIL), hills.height(hills.candidates) > 0.3


@pytest.mark.parametrize("model", BASELINES)
def test_a_baseline_learns_from_the_history(hills, model):
    data, success = passes(hills, 3)
    called = model().fit(data, hills.candidates, Fitting()).vote(0.5) > 0.5
    assert (called == success).mean() > 0.75


@pytest.mark.parametrize("model", BASELINES)
def test_ten_failures_and_no_history_leave_a_success_possible(hills, model):
    data = replace(hills.data((), 10, **PASS_FAIL), y=np.zeros(10))
    assert model().fit(data, hills.candidates, Fitting()).chance(0.5) == pytest.approx(1 / 12)


def test_inputs_are_scaled_by_the_history_alone(hills):
    data, _ = passes(hills, 10)
    moved = replace(data, x=data.x + 5)
    assert np.array_equal(Examples(data).inputs(data.x), Examples(moved).inputs(data.x))


def test_a_network_sees_each_task_on_the_scale_of_its_own_known_rows(hills):
    data, _ = passes(hills, 14)
    examples = OwnScaleExamples(replace(data, x=data.x / 2), 10)
    for rows in (examples.inputs(data.x[:10] / 2), examples.earlier[examples.task == 1]):
        assert np.allclose([rows.mean(axis=0), rows.std(axis=0) - 1], 0)


@pytest.mark.parametrize(
    "model", [Maml(MamlSettings(**SMALL)), Platipus(PlatipusSettings(**SMALL, predicting_draws=5))]
)
def test_meta_training_learns_reports_is_kept_and_can_be_cancelled(hills, model):
    pytest.importorskip("jax")
    (data, success), reports = passes(hills, 10), []
    fitting = Fitting(progress=Progress(lambda done, total, _: reports.append((done, total))))
    chance = model.fit(data, hills.candidates, fitting).chance(0.5)
    assert ((chance > 0.5) == success).mean() > 0.85
    assert reports == [(done, 150) for done in range(150)]
    [kept] = fitting.kept.values()
    assert all(type(array) is np.ndarray for array in kept.values())
    assert np.array_equal(model.fit(data, hills.candidates, fitting).chance(0.5), chance)
    assert len(reports) == 150

    stopping = Fitting(progress=Progress(lambda done, *_: done == 5 and stopping.progress.cancel()))
    with pytest.raises(Cancelled):
        model.fit(data, hills.candidates, stopping)
    assert not stopping.kept


def test_the_outer_gradient_goes_through_the_inner_steps():
    """For a logistic model it is (I - rate·H) times the test gradient after the step."""
    jax = pytest.importorskip("jax")
    from slgui_plugins.transfer import networks

    rng, rate = np.random.default_rng(0), 0.9
    x, y, w = rng.normal(size=(2, 8, 3)), 1.0 * (rng.random((2, 8)) < 0.5), rng.normal(size=(3, 2))
    train, test = (networks.Samples(x[i], y[i], np.full(8, 1 / 8)) for i in (0, 1))

    def outer(w):
        return networks.loss(networks.adapt({"w0": w, "b0": np.zeros(2)}, train, rate, 1), test)

    x = np.concatenate([x, np.ones((2, 8, 1))], axis=2)
    odds = np.append(w[:, 1] - w[:, 0], 0)
    p = 1 / (1 + np.exp(-x[0] @ odds))
    # Both outputs take the step, so the log odds move twice as far.
    after = odds - 2 * rate * x[0].T @ (p - y[0]) / 8
    first_order = x[1].T @ (1 / (1 + np.exp(-x[1] @ after)) - y[1]) / 8
    exact = first_order - 2 * rate * (x[0].T * p * (1 - p) / 8) @ x[0] @ first_order
    found = np.asarray(jax.jit(jax.grad(outer))(w))[:, 1]
    assert found == pytest.approx(exact[:3], abs=1e-5)
    assert found != pytest.approx(first_order[:3], abs=1e-3)


def test_the_divergence_is_that_of_two_normal_densities():
    jax = pytest.importorskip("jax")
    from scipy.stats import entropy, norm

    from slgui_plugins.transfer import networks

    grid = np.linspace(-12, 12, 4001)
    expected = entropy(norm.pdf(grid, 0.5, 0.7), norm.pdf(grid, -0.2, 1.5))
    parts = ({"w": np.array([value])} for value in (0.5, np.log(0.7), -0.2, np.log(1.5)))
    assert float(jax.jit(networks.divergence)(*parts)) == pytest.approx(expected, rel=1e-4)
