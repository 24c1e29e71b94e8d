"""A Gram matrix in which two of a user's ratings count for more the closer together they came."""

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Ratings, starts_of
from recsql.core.score_rows import Sparse
from recsql.fitting.matrix_inverse import ridge_inverse
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress

_FAR = 0.15  # what a pair counts for outside the window


def history_positions(ratings: Ratings) -> Floats:
    """Each rating's place, from 1, in its user's history. What has no time comes first.

    Ratings made at one instant share the mean of their places.
    """
    times = np.nan_to_num(ratings.stamps, nan=-np.inf)
    order = np.lexsort((times, ratings.users))
    times = times[order]
    ties = np.cumsum((np.diff(ratings.users, prepend=-1) != 0) | (times != np.roll(times, 1))) - 1
    counted = np.arange(1, len(ratings) + 1) - ratings.starts[ratings.users]
    places = np.empty(len(ratings))
    places[order] = (np.bincount(ties, counted) / np.bincount(ties))[ties]
    return places


def inverse_windowed_gram(
    x: csr_array, places: csr_array, window: int, ridge: float, progress: Progress
) -> Singles:
    """The inverse of X'X + ridge * I, with each product in X'X weighted by its closeness.

    closeness = 0.15 + 0.85 * max(0, 1 - places apart / window)

    `places` has the same entries as X. A triangle, unlike a box, keeps the matrix definite.
    """
    by_user = Sparse(x.indptr.astype(np.int64), x.indices.astype(np.int32), x.data)
    users = np.repeat(np.arange(x.shape[0], dtype=np.int32), np.diff(x.indptr))
    entries = np.argsort(x.indices, kind="stable")
    by_item = Sparse(starts_of(by_user.columns, x.shape[1]), users[entries], x.data[entries])
    spots = places.data / window
    own_spots = spots[entries]

    def fill(rows: slice, out: Singles) -> None:
        _add_products(by_item, own_spots, by_user, spots, rows.start, out)

    return ridge_inverse(x.shape[1], fill, ridge, progress)


@kernel
def _add_products(
    by_item: Sparse, own_spots: Floats, by_user: Sparse, spots: Floats, first: int, out: Singles
) -> None:
    items: Indices = by_user.columns
    for row in range(len(out)):
        for own in range(by_item.starts[first + row], by_item.starts[first + row + 1]):
            user, grade, spot = by_item.columns[own], by_item.values[own], own_spots[own]
            for other in range(by_user.starts[user], by_user.starts[user + 1]):
                closeness = _FAR + (1 - _FAR) * max(0.0, 1 - abs(spots[other] - spot))
                out[row, items[other]] += grade * by_user.values[other] * closeness
