import numpy as np

from recsql.algorithms.gibbs import Chain
from recsql.algorithms.running_product import RunningProduct
from recsql.algorithms.sides import both_sides
from tests.datasets import from_table, random_table
from tests.planted import distance, fitted_table, low_rank


def test_it_recovers_a_planted_table_to_well_within_the_noise():
    ratings, truth = low_rank(noise=0.5)
    assert distance(fitted_table("bayes-mf", ratings), truth) < 0.25


def test_rows_are_drawn_from_the_posterior_of_a_bayesian_regression():
    values = np.array([1.0, -0.5, 2.0])
    ratings = from_table(np.tile(values, (4000, 1)))  # each user is one independent draw
    by_user, by_item = both_sides(ratings, ratings.values)
    rng = np.random.default_rng(0)
    users, items = Chain(by_user, by_item, 1, False, rng), Chain(by_item, by_user, 1, False, rng)
    items.rows[:] = [[1, 0.5], [-1, 0], [2, -0.5]]
    items.precisions[:] = [1, 4, 2]
    for _ in range(20):
        users.precisions[:] = 3
        users._draw_noise()
        users.sample_rows(items)
    design = np.array([[1, 1], [-1, 1], [2, 1]])
    weighted = design.T * [3, 12, 6]
    covariance = np.linalg.inv(weighted @ design + np.diag(users.tightness))
    mean = covariance @ weighted @ (values - [0.5, 0, -0.5])
    np.testing.assert_allclose(users.rows.mean(axis=0), mean, atol=0.01)
    np.testing.assert_allclose(np.cov(users.rows.T), covariance, atol=0.003)


def test_who_rated_what_tells_the_taste_of_users_whose_ratings_do_not():
    # Everyone gives 3 to their own club's items. The clubs differ by 4 on the first 16 items,
    # which the first 20 users have not rated.
    club, items = np.arange(200)[:, None] % 2, np.arange(56)
    truth = np.where(items < 16, np.where(club == items % 2, 5.0, 1.0), 3.0)
    table = np.where((club == items % 2) | (items < 16), truth, np.nan)
    table += np.random.default_rng(0).normal(0, 0.5, table.shape)
    table[:20, :16] = np.nan
    informed, blind = (
        distance(
            fitted_table(f"bayes-mf:implicit={on}", from_table(table))[:20, :16], truth[:20, :16]
        )
        for on in (True, False)
    )
    assert informed < 1 < 1.8 < blind  # knowing no club, the best guess of 3 is off by 2


def test_a_running_product_of_low_rank_is_exact():
    rng = np.random.default_rng(0)
    product = RunningProduct(from_table(random_table(0, users=30, items=20)), rank=3)
    right, total = rng.standard_normal((20, 3), np.float32), 0
    for _ in range(25):
        left = rng.standard_normal((30, 3), np.float32)
        product.add(left, right)
        total += left @ right.T
    left, right = product.factors()
    np.testing.assert_allclose(left @ right.T, total, atol=1e-3)
