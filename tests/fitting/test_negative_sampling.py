import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recsql.fitting.negative_sampling import draw, is_rated, rated_bits
from tests.datasets import from_table, random_table


@given(st.integers(0, 1000))
def test_the_bits_tell_rated_from_unrated(seed):
    table = random_table(seed)
    bits = rated_bits(from_table(table))
    for (user, item), rating in np.ndenumerate(table):
        assert is_rated(bits, table.shape[1], user, item) == (not np.isnan(rating))


def test_draws_are_even():
    counts = np.bincount([draw(counter, 5) for counter in range(5000)])
    np.testing.assert_allclose(counts, [1000] * 5, rtol=0.1)
