import numpy as np

from recsql.fitting.low_rank_sum import LowRankSum
from tests.datasets import from_table, random_table


def test_a_sum_of_products_of_low_rank_is_exact():
    rng = np.random.default_rng(0)
    product = LowRankSum(from_table(random_table(0, users=30, items=20)), rank=3)
    right, total = rng.standard_normal((20, 3), np.float32), 0
    for _ in range(25):
        left = rng.standard_normal((30, 3), np.float32)
        product.add(left, right)
        total += left @ right.T
    left, right = product.factors()
    np.testing.assert_allclose(left @ right.T, total, atol=1e-3)
