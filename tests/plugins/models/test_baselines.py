import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from slgui.api import Dataset, Feature, Fitting
from slgui_plugins.models.forest import ForestSettings, RandomForest
from slgui_plugins.models.linear import LinearEnsemble

FRACTIONS = tuple(Feature(name, "metals", "fraction") for name in ("Ni", "Fe", "Co", "Mn"))


def mixtures(count, seed):
    return np.random.default_rng(seed).multinomial(10, [0.25] * 4, count) / 10


@pytest.mark.parametrize("count", [2, 40])
def test_the_forest_has_the_mean_and_spread_of_scikit_learns(count):
    x, candidates = mixtures(count, 0), mixtures(200, 1) + 0.01
    y = np.sin(6 * x[:, 0]) + x[:, 1] + 0.1 * np.random.default_rng(2).standard_normal(count)
    y = np.round(1024 * y)  # Or else rounding, not chance, settles scikit-learn's ties.
    forest = RandomForest(ForestSettings(trees=1000))
    ours = forest.fit(Dataset(FRACTIONS, x, y), candidates, Fitting())
    theirs = RandomForestRegressor(1000, random_state=0).fit(x, y)
    each = np.array([tree.predict(candidates) for tree in theirs.estimators_])
    error = each.std(axis=0) * np.sqrt(2 / 1000)
    assert (np.abs(ours.mean - each.mean(axis=0)) < 4.5 * error).all()
    assert np.median(ours.sd / each.std(axis=0)) == pytest.approx(1, abs=0.03)


def test_the_linear_ensemble_recovers_a_linear_blend():
    x, candidates, pure = mixtures(20, 0), mixtures(50, 1), np.array([3.0, -1.0, 0.5, 8.0])
    posterior = LinearEnsemble().fit(Dataset(FRACTIONS, x, x @ pure), candidates, Fitting())
    assert posterior.mean == pytest.approx(candidates @ pure)
    assert posterior.sd.max() < 1e-9
