import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recsql.algorithms import sgd
from recsql.algorithms.negatives import draw, is_rated, rated_bits
from tests.datasets import from_table, random_table


def test_the_grid_holds_each_rating_once_and_a_diagonal_shares_no_row():
    ratings = from_table(random_table(0, users=900, items=400))
    numbers = np.arange(len(ratings), dtype=np.float32)
    diagonals = sgd._deal(ratings, numbers, np.random.default_rng(0), by_user=False)
    assert len(diagonals) == 4
    dealt = np.concatenate([cell.targets for cells in diagonals for cell in cells])
    np.testing.assert_array_equal(np.sort(dealt), numbers)
    for cells in diagonals:
        assert sum(len(set(cell.users)) for cell in cells) == 900
        assert sorted(np.concatenate([cell.catalogue for cell in cells])) == list(range(400))
        for cell in cells:
            assert set(cell.items) <= set(cell.catalogue)
            np.testing.assert_array_equal(ratings.users[cell.targets.astype(int)], cell.users)


@given(st.integers(0, 1000))
def test_the_bits_tell_rated_from_unrated(seed):
    table = random_table(seed)
    bits = rated_bits(from_table(table))
    for (user, item), rating in np.ndenumerate(table):
        assert is_rated(bits, table.shape[1], user, item) == (not np.isnan(rating))


def test_draws_are_even():
    counts = np.bincount([draw(counter, 5) for counter in range(5000)])
    np.testing.assert_allclose(counts, [1000] * 5, rtol=0.1)
