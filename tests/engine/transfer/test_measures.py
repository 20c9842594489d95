from itertools import permutations

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.linalg import sqrtm
from scipy.stats import beta
from sklearn import metrics

from slgui.core.errors import InputError
from slgui.core.progress import Progress
from slgui.engine.transfer.protocol import jump_start
from slgui.engine.transfer.rates import SuccessRate
from slgui.engine.transfer.scores import classification_scores
from slgui.engine.transfer.similarity import Cloud, cosine_distances, layout, transport_distances


def test_scores_are_those_of_scikit_learn():
    called, success, seen = np.random.default_rng(0).random((3, 80)) < 0.3
    assert classification_scores(called, success, seen) == pytest.approx(
        {
            "bcr": metrics.balanced_accuracy_score(success, called),
            "bcr_unseen": metrics.balanced_accuracy_score(success[~seen], called[~seen]),
            "precision": metrics.precision_score(success, called),
            "recall": metrics.recall_score(success, called),
            "accuracy": metrics.accuracy_score(success, called),
        }
    )


def test_with_every_success_seen_the_unseen_rate_is_undefined():
    success = np.array([True, False, False])
    assert np.isnan(classification_scores(success, success, success)["bcr_unseen"])


def test_a_forced_success_replaces_only_the_last_row_and_only_if_needed():
    success = np.arange(50) == 7
    for seed in range(20):
        plain, forced = (
            jump_start(50, 10, np.random.default_rng(seed), s) for s in (None, success)
        )
        assert 7 in forced and len(set(forced)) == 10
        assert list(forced) == (list(plain) if 7 in plain else [*plain[:-1], 7])


@pytest.mark.parametrize("counts", [(7, 9, 3, 9), (0, 9, 0, 10), (9, 9, 15, 95), (0, 0, 400, 900)])
def test_the_chance_of_beating_is_the_integral_of_two_betas(counts):
    m, n, k, j = counts
    one, other = beta(m + 1, n - m + 1), beta(k + 1, j - k + 1)
    expected = quad(lambda rate: one.pdf(rate) * other.cdf(rate), 0, 1)[0]
    rate = SuccessRate(m, n)
    assert rate.beats(SuccessRate(k, j)) == pytest.approx(expected, abs=1e-7)
    assert (rate.mean, *rate.interval()) == pytest.approx((one.mean(), *one.interval(0.95)))
    assert rate.density(np.array([0, 0.3, 1])) == pytest.approx(one.pdf([0, 0.3, 1]))


def test_more_successes_than_experiments_are_refused():
    with pytest.raises(InputError, match="10 successes in 9"):
        SuccessRate(10, 9)


def test_the_transport_distance_is_the_cheapest_of_all_matchings():
    points, labels = np.random.default_rng(3).normal(size=(2, 6, 2)), np.arange(6) % 2

    def between(i, j):
        a, b = points[0, labels == i], points[1, labels == j]
        one, other = np.cov(a.T, bias=True), np.cov(b.T, bias=True)
        spread = np.trace(one + other - 2 * sqrtm(sqrtm(one) @ other @ sqrtm(one)).real)
        return np.sum((a.mean(axis=0) - b.mean(axis=0)) ** 2) + spread

    cost = np.square(points[0][:, None] - points[1]).sum(axis=2)
    cost += np.array([[between(i, j) for j in labels] for i in labels])
    least = min(cost[range(6), order].mean() for order in permutations(range(6)))
    found = transport_distances([Cloud(p, labels) for p in points], Progress())
    assert found == pytest.approx(np.sqrt(least) * (1 - np.eye(2)))


def test_cosine_distances_are_those_of_the_mean_rows():
    points = np.random.default_rng(0).normal(size=(4, 5, 3))
    expected = metrics.pairwise.cosine_distances(points.mean(axis=1))
    assert cosine_distances([Cloud(p, np.zeros(5, int)) for p in points]) == pytest.approx(expected)


def test_a_map_of_points_in_a_plane_keeps_their_distances():
    distances = metrics.pairwise_distances(np.random.default_rng(0).random((6, 2)))
    assert metrics.pairwise_distances(layout(distances)) == pytest.approx(distances, abs=1e-6)
