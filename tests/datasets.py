"""Small data sets of every kind that an algorithm must cope with, as (user, item, rating) rows."""

import numpy as np

from recsql.core.dataset import Dataset


def tastes(rate, users=30, items=16, density=0.55, seed=0):
    """Two camps of users and items. `rate` turns a liking from 0 to 1 into a rating."""
    rng = np.random.default_rng(seed)
    return [
        (str(u + 1), str(i + 1), float(rate(0.6 * (u % 2 == i % 2) + 0.4 * rng.random())))
        for u in range(users)
        for i in range(items)
        if rng.random() < density
    ]


def checkerboard(size=20):
    """Odd users love odd items and even users even ones; each dislikes two of the other kind.

    User n has rated every item of their own kind but item n, which is their right answer.
    """
    numbers = range(1, size + 1)
    loved = [(u, i, 5.0) for u in numbers for i in numbers if u % 2 == i % 2 and u != i]
    disliked = [(u, (u + step) % size + 1, 1.0) for u in numbers for step in (0, 4)]
    return [(str(u), str(i), rating) for u, i, rating in loved + disliked]


DATASETS = {
    "stars": tastes(lambda liking: 1 + round(4 * liking)),
    "signed": tastes(lambda liking: round(20 * liking - 10, 2)),
    "all-zero": tastes(lambda _: 0),
    "all-equal": tastes(lambda _: 3.7),
    "thumbs": tastes(lambda liking: 1 if liking > 0.5 else -1),
    "like-only": tastes(lambda _: 1),
    "play-counts": tastes(lambda liking: round(10 ** (5 * liking))),
    "single-user": [("1", str(i), float(i % 5 + 1)) for i in range(1, 9)],
    "single-item": [(str(u), "1", float(u % 5 + 1)) for u in range(1, 9)],
    "checkerboard": checkerboard(),
}


def as_ratings(rows):
    """The rows as a matrix. Their ids are whole numbers, and id 1 becomes number 0."""
    table = np.array(sorted((int(u) - 1, int(i) - 1, rating) for u, i, rating in rows))
    users, items = table[:, 0].astype(np.int32), table[:, 1].astype(np.int32)
    values = table[:, 2].astype(float)
    return Dataset(users, items, values, int(users.max()) + 1, int(items.max()) + 1)


def from_table(table):
    """A users x items table of ratings as a matrix. None or NaN is no rating."""
    table = np.array(table, float)
    users, items = (axis.astype(np.int32) for axis in np.nonzero(~np.isnan(table)))
    return Dataset(users, items, table[users, items], *table.shape)


def random_table(seed, users=9, items=8, density=0.7):
    """Whole stars in a users x items table, NaN for no rating."""
    rng = np.random.default_rng(seed)
    return np.where(
        rng.random((users, items)) < density, rng.integers(1, 6, (users, items)), np.nan
    )
