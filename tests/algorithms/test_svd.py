import numpy as np
import pytest

from tests.datasets import from_table, random_table
from tests.planted import fitted_table


@pytest.mark.parametrize("factors", [1, 3, 50])
def test_scores_are_item_means_plus_the_dense_svd_of_what_is_left(factors):
    table = random_table(1, users=20, items=12)
    means = np.nanmean(table, axis=0)
    left, sizes, right = np.linalg.svd(np.nan_to_num(table - means), full_matrices=False)
    expected = means + left[:, :factors] * sizes[:factors] @ right[:factors]
    found = fitted_table(f"svd:baseline=item-mean,factors={factors}", from_table(table))
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_at_full_rank_unknown_ratings_get_the_bias_baseline():
    table = random_table(2)
    ratings = from_table(table)
    expected = np.where(np.isnan(table), fitted_table("bias", ratings), table)
    np.testing.assert_allclose(fitted_table("svd:factors=8", ratings), expected, atol=1e-7)
