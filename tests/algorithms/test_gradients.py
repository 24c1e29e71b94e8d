"""One small step of `ordrec`, `bpr` and `listrank` follows the gradient of its stated loss."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, log_softmax

from recsql.algorithms import bpr, listrank, ordrec
from recsql.fitting.negative_sampling import rated_bits
from recsql.fitting.sgd import LANE, Cell, Penalties
from tests.datasets import from_table

RATE, NO_PENALTY = np.float32(1e-3), np.float32(0)
RATINGS = from_table([[1, 1, None]])


def cell(items, targets):
    """User 0's ratings. Item 2 is the only one that can be drawn."""
    users = np.zeros(len(items), np.int32)
    return Cell(users, np.int32(items), np.float32(targets), np.int32([2]))


def random_rows():
    """User 0, then three items."""
    return np.random.default_rng(0).normal(0, 0.3, (4, 2 * LANE)).astype(np.float32)


def scores(rows):
    return rows[0, -1] + rows[1:, -1] + rows[1:, :LANE] @ rows[0, :LANE]


def assert_climbs(objective, before, after, rate=RATE):
    flat = before.astype(float).ravel()
    gradient = approx_fprime(flat, lambda point: objective(point.reshape(before.shape)), 1e-6)
    np.testing.assert_allclose((after - before).ravel() / rate, gradient, atol=3e-3)


def test_bpr_climbs_the_graded_log_sigmoid_of_the_difference():
    rows, bits = random_rows(), rated_bits(RATINGS)
    bpr._train(rows[:1], rows[1:], cell([0], [0.5]), RATE, NO_PENALTY, bits, 0)
    assert_climbs(lambda at: 0.5 * np.log(expit(scores(at) @ [1, 0, -1])), random_rows(), rows)


def test_listrank_descends_the_cross_entropy():
    rows, bits = random_rows(), rated_bits(RATINGS)
    work = np.empty(2 * listrank._LIST, np.int32), np.empty(2 * listrank._LIST, np.float32)
    listrank._train(rows[:1], rows[1:], cell([0, 1], [3, 1]), RATE, NO_PENALTY, bits, 0, *work)

    def objective(at):  # two ratings, and the unrated item drawn once for each
        return 2 * log_softmax(scores(at)[[0, 1, 2, 2]]) @ [0.75, 0.25, 0, 0]

    assert_climbs(objective, random_rows(), rows)


@pytest.mark.parametrize("level", range(6))
def test_ordrec_climbs_the_log_likelihood_of_the_level(level):
    rows, scales = random_rows(), ordrec.Scales.start(np.array([0.1, 0.3, 0.5, 0.7, 0.9]), 1)
    gaps, rate = np.log(scales.gaps[0], dtype=float), np.float32(5e-3)
    penalties = Penalties.of(RATINGS, 0, 0)
    ordrec._train(rows[:1], rows[1:], cell([0], [level]), rate, penalties, scales)

    def likelihood(at, log_gaps):
        thresholds = np.append(0, np.cumsum(np.exp(log_gaps)))
        below = expit(thresholds - thresholds[2] - scores(at)[0])  # the middle one stays at 0
        return np.log(np.diff([0, *below, 1])[level])

    assert_climbs(lambda at: likelihood(at, gaps), random_rows(), rows, rate)
    moved = np.log(scales.gaps[0], dtype=float)
    assert_climbs(lambda at: likelihood(random_rows(), at), gaps, moved, rate * ordrec._GAP_RATE)
