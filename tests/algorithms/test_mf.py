from dataclasses import replace

import numpy as np
import pytest

from recsql.errors import InputError
from tests.datasets import from_table
from tests.planted import distance, fitted_table, low_rank


def test_it_recovers_a_planted_table():
    ratings, truth = low_rank()
    assert distance(fitted_table("mf:epochs=60,damping=0.5", ratings), truth) < 0.1
    assert distance(fitted_table("bias", ratings), truth) > 0.7


def test_without_biases_it_reaches_the_soft_thresholded_svd():
    # On a full table, a penalty on each row's length lowers each singular value by that much.
    table = np.random.default_rng(0).normal(size=(12, 8))
    left, sizes, right = np.linalg.svd((table - table.mean()) / table.std(), full_matrices=False)
    expected = table.mean() + table.std() * (left * np.maximum(sizes - 2, 0)) @ right
    found = fitted_table("mf:biases=no,regularization=0,damping=2,epochs=2000", from_table(table))
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_another_scale_gives_the_same_model_on_that_scale():
    ratings, _ = low_rank()
    stretched = replace(ratings, values=1000 * ratings.values - 7)
    expected = 1000 * fitted_table("mf", ratings) - 7
    np.testing.assert_allclose(fitted_table("mf", stretched), expected, atol=0.1)


@pytest.mark.parametrize("name", ["mf", "ordrec", "bpr", "listrank"])
def test_divergence_is_an_error(name):
    with pytest.raises(InputError, match="diverged.*learning_rate"):
        fitted_table(f"{name}:learning_rate=500", low_rank()[0])
