from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from recsql.algorithms.ease import Ease
from recsql.fitting import matrix_inverse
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


def test_a_window_weighs_each_pair_by_how_far_apart_it_came(monkeypatch):
    monkeypatch.setattr(matrix_inverse, "_BLOCK", 3)
    ratings = from_table([[1, 1, 1, 1], [None, None, None, None], [1, None, 1, 1]])
    ratings = replace(ratings, times=np.array([900, 5, 5, np.nan, 900, 901, 950]))
    gram = 2 * np.eye(4)
    for places in ({3: 1, 1: 2.5, 2: 2.5, 0: 4}, {0: 1, 2: 2, 3: 3}):
        for one, other in product(places, places):
            gram[one, other] += 0.15 + 0.85 * max(0, 1 - abs(places[one] - places[other]) / 2)
    inverse = np.linalg.inv(gram)
    model = Ease(regularization=2, discount=0, window=2).fit(ratings)
    found = csr_array((model.weights, model.columns, model.starts)).toarray()
    np.testing.assert_allclose(found, np.eye(4) - inverse / inverse.diagonal(), atol=1e-6)


@pytest.mark.parametrize("time", [np.nan, 7.0])
def test_a_window_changes_nothing_where_the_ratings_have_no_order(time):
    ratings = from_table(random_table(3, 30, 12, density=0.5))
    ratings = replace(ratings, times=np.full(len(ratings), time))
    plain, windowed = (Ease(2, max_items=9, window=size).fit(ratings) for size in (None, 3))
    np.testing.assert_allclose(table_of(windowed, ratings), table_of(plain, ratings), atol=1e-5)
