"""The Gram matrix of `ease` with a `window`.

Two ratings by one user count for more the closer together they are in that user's history.
"""

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Ratings, starts_of
from recsql.core.score_rows import Sparse
from recsql.fitting.matrix_inverse import ridge_inverse
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress

_MIN_WEIGHT = 0.15  # the weight of two ratings that are a whole window or more apart


def history_positions(ratings: Ratings) -> Floats:
    """Each rating's position, counted from 1, in its user's history in order of time.

    Ratings without a time come first. Ratings with the same time all get the mean of their
    positions.
    """
    times = np.nan_to_num(ratings.stamps, nan=-np.inf)
    order = np.lexsort((times, ratings.users))
    times = times[order]
    tie_groups = (
        np.cumsum((np.diff(ratings.users, prepend=-1) != 0) | (times != np.roll(times, 1))) - 1
    )
    ranks = np.arange(1, len(ratings) + 1) - ratings.starts[ratings.users]
    positions = np.empty(len(ratings))
    positions[order] = (np.bincount(tie_groups, ranks) / np.bincount(tie_groups))[tie_groups]
    return positions


def inverse_windowed_gram(
    x: csr_array, positions: csr_array, window: int, ridge: float, progress: Progress
) -> Singles:
    """The inverse of X'X + ridge * I, with each product of two ratings in X'X weighted by

    closeness = 0.15 + 0.85 * max(0, 1 - distance between their positions / window)

    `positions` is a users x items matrix with the same stored entries as X. The weight falls
    linearly because a triangular window keeps the matrix positive definite; a hard cutoff does not.
    """
    by_user = Sparse(x.indptr.astype(np.int64), x.indices.astype(np.int32), x.data)
    users = np.repeat(np.arange(x.shape[0], dtype=np.int32), np.diff(x.indptr))
    entries = np.argsort(x.indices, kind="stable")
    by_item = Sparse(starts_of(by_user.columns, x.shape[1]), users[entries], x.data[entries])
    positions_by_user = positions.data / window
    positions_by_item = positions_by_user[entries]

    def fill(rows: slice, out: Singles) -> None:
        _add_products(by_item, positions_by_item, by_user, positions_by_user, rows.start, out)

    return ridge_inverse(x.shape[1], fill, ridge, progress)


@kernel
def _add_products(
    by_item: Sparse,
    positions_by_item: Floats,
    by_user: Sparse,
    positions_by_user: Floats,
    first_item: int,
    out: Singles,
) -> None:
    """Add the weighted products to `out`, which holds the rows of X'X from `first_item` on.

    The two arrays of positions are in units of the window, and follow the entries of `by_item`
    and of `by_user`.
    """
    items: Indices = by_user.columns
    for row in range(len(out)):
        for own in range(by_item.starts[first_item + row], by_item.starts[first_item + row + 1]):
            user, grade, position = (
                by_item.columns[own],
                by_item.values[own],
                positions_by_item[own],
            )
            for other in range(by_user.starts[user], by_user.starts[user + 1]):
                distance = abs(positions_by_user[other] - position)
                closeness = _MIN_WEIGHT + (1 - _MIN_WEIGHT) * max(0.0, 1 - distance)
                out[row, items[other]] += grade * by_user.values[other] * closeness
