import numpy as np

from tests.datasets import from_table, random_table
from tests.planted import fitted_table


def test_one_class_ranks_by_each_items_share_of_the_ratings():
    ratings = from_table([[1, 1, None], [1, None, 1], [1, None, 1]])
    expected = [[3 / 6, 1 / 6, 2 / 6]] * 3
    np.testing.assert_allclose(fitted_table("plsi:factors=1", ratings), expected, rtol=1e-5)


def test_one_class_predicts_each_items_mean():
    table = random_table(0)
    found = fitted_table("plsi:factors=1,mode=rating", from_table(table))
    np.testing.assert_allclose(found, np.tile(np.nanmean(table, axis=0), (9, 1)), rtol=1e-5)


def test_two_classes_tell_opposite_tastes_apart():
    table = np.tile([[5, 1, 5, 1], [1, 5, 1, 5]], (10, 1))
    found = fitted_table("plsi:factors=2,mode=rating,damping=0.001", from_table(table))
    np.testing.assert_allclose(found, table, atol=0.01)
