import numpy as np

from recsql.fitting import sgd
from tests.datasets import from_table, random_table


def test_the_grid_holds_each_rating_once_and_a_diagonal_shares_no_row():
    ratings = from_table(random_table(0, users=900, items=400))
    numbers = np.arange(len(ratings), dtype=np.float32)
    diagonals = sgd._random_grid(ratings, numbers, np.random.default_rng(0), by_user=False)
    assert len(diagonals) == 4
    dealt = np.concatenate([cell.targets for cells in diagonals for cell in cells])
    np.testing.assert_array_equal(np.sort(dealt), numbers)
    for cells in diagonals:
        assert sum(len(set(cell.users)) for cell in cells) == 900
        assert sorted(np.concatenate([cell.catalogue for cell in cells])) == list(range(400))
        for cell in cells:
            assert set(cell.items) <= set(cell.catalogue)
            np.testing.assert_array_equal(ratings.users[cell.targets.astype(int)], cell.users)
