import subprocess
import sys

import numpy as np
import pytest

from slgui.api import Acquisition, Model, Posterior
from slgui.api.checks import check_component


class Line(Posterior):
    def __init__(self, candidates, level):
        self.level = level
        super().__init__(candidates)

    def predict(self, x):
        return self.level + x[:, 0], np.ones(len(x))


class Plain(Model):
    name, title, help = "plain", "Plain", "A line."

    def fit(self, data, candidates, fitting):
        return Line(candidates, data.y[0])


class Stale(Plain):
    level = None

    def fit(self, data, candidates, fitting):
        self.level = data.y[0] if self.level is None else self.level
        return Line(candidates, self.level)


class Unseeded(Acquisition):
    name, title, help = "unseeded", "Unseeded", "Its own dice."

    def score(self, posterior, situation):
        return np.random.default_rng().random(len(posterior.mean))


def test_a_model_that_only_predicts_passes():
    check_component(Plain)


@pytest.mark.parametrize("component", [Stale, Unseeded])
def test_the_checks_catch_answers_that_cannot_be_repeated(component):
    with pytest.raises(AssertionError, match="arguments alone"):
        check_component(component)


def test_the_default_model_loads_nothing_heavy():
    script = """
import sys
from slgui.api import Fitting
from slgui.api.checks.model import example
from slgui_plugins import acquisitions, models
models.AutoModel().fit(*example()[:2], Fitting())
assert not {"scipy", "sklearn", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
