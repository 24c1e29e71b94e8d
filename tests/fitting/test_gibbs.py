import numpy as np

from recsql.fitting.gibbs import Chain
from recsql.fitting.sparse_rows import by_user_and_by_item
from tests.datasets import from_table


def test_rows_are_drawn_from_the_posterior_of_a_bayesian_regression():
    values = np.array([1.0, -0.5, 2.0])
    ratings = from_table(np.tile(values, (4000, 1)))  # each user is one independent draw
    by_user, by_item = by_user_and_by_item(ratings, ratings.values)
    rng = np.random.default_rng(0)
    users, items = Chain(by_user, by_item, 1, False, rng), Chain(by_item, by_user, 1, False, rng)
    items.rows[:] = [[1, 0.5], [-1, 0], [2, -0.5]]
    items.precisions[:] = [1, 4, 2]
    for _ in range(20):
        users.precisions[:] = 3
        users._draw_random_numbers()
        users.sample_rows(items)
    design = np.array([[1, 1], [-1, 1], [2, 1]])
    weighted = design.T * [3, 12, 6]
    covariance = np.linalg.inv(weighted @ design + np.diag(users.prior_precision))
    mean = covariance @ weighted @ (values - [0.5, 0, -0.5])
    np.testing.assert_allclose(users.rows.mean(axis=0), mean, atol=0.01)
    np.testing.assert_allclose(np.cov(users.rows.T), covariance, atol=0.003)
