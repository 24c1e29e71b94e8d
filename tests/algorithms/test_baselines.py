import numpy as np
import pytest

from recsql.algorithms import build, train
from recsql.core.scoring import Scorer
from tests.datasets import from_table

NAN = np.nan
# The mean is 3. The last user and the last item have no rating.
TABLE = [[5, 3, NAN], [1, NAN, NAN], [NAN, NAN, NAN]]
SKEWED = [[5, 1, NAN], [3, NAN, NAN], [NAN, NAN, NAN]]


def scores(spec, table, now=None):
    model = train(build(spec), from_table(table))
    return Scorer(model, from_table(now or table)).scores([0, 1, 2])[0]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("popular", [[2, 1, NAN]] * 3),
        ("global-mean", [[3, 3, 3]] * 3),
        ("item-mean", [[4, 1, NAN]] * 3),
        # Item biases are 2/3 and -1; user biases (4/3 - 1)/3 and (-2/3)/2.
        ("bias:damping=1", np.add.outer([1 / 9, -1 / 3, 0], [3 + 2 / 3, 2, 3])),
        # Item biases are 1 and -2; user biases (1 + 0)/2 and -1.
        ("bias:damping=0", np.add.outer([0.5, -1, 0], [4, 1, 3])),
    ],
)
def test_baselines_match_hand_arithmetic(spec, expected):
    np.testing.assert_allclose(scores(spec, SKEWED), expected)


def test_user_mean_falls_back_on_the_global_mean():
    np.testing.assert_allclose(scores("user-mean", TABLE)[:, 0], [4, 1, 3])


def test_a_users_bias_follows_new_ratings_without_training():
    now = [[5, 3, NAN], [1, 4, NAN], [NAN, NAN, 2]]
    np.testing.assert_allclose(scores("user-mean", TABLE, now)[:, 0], [4, 2.5, 2])
