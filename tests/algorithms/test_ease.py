import numpy as np
import pytest

from recsql.algorithms.ease import Ease
from tests.datasets import from_table, random_table
from tests.planted import table_of


def ridge_weights(x, penalty):
    """Each column regressed on the others, one at a time."""
    weights = np.zeros((x.shape[1],) * 2)
    for item in range(x.shape[1]):
        rest = np.arange(x.shape[1]) != item
        gram = x[:, rest].T @ x[:, rest] + penalty * np.eye(rest.sum())
        weights[rest, item] = np.linalg.solve(gram, x[:, rest].T @ x[:, item])
    return weights


@pytest.mark.parametrize(("users", "items"), [(30, 12), (12, 30)])
@pytest.mark.parametrize("k", [4, 100])
def test_weights_are_the_largest_of_each_items_ridge_regression(users, items, k):
    table = random_table(3, users, items, density=0.5)
    ratings, x = from_table(table), 1.0 * ~np.isnan(table)
    weights = ridge_weights(x, 2)
    weights[np.argsort(np.argsort(-np.abs(weights))) >= k] = 0
    model = Ease(regularization=2, k=k, lowest_grade=1, discount=0).fit(ratings)
    np.testing.assert_allclose(np.nan_to_num(table_of(model, ratings)), x @ weights, atol=1e-5)


def test_only_the_most_rated_items_take_part():
    ratings = from_table([[1, None, 1, 1], [1, 1, None, 1], [1, None, None, 1]])
    model = Ease(regularization=1, max_items=2, discount=0).fit(ratings)
    assert model.starts.tolist() == [0, 1, 1, 1, 2]
    assert model.columns.tolist() == [3, 0]
    np.testing.assert_allclose(model.weights, 3 / (3 + 1), rtol=1e-6)
