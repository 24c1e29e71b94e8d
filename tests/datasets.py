"""Small data sets of every kind that an algorithm must cope with, as (user, item, rating) rows."""

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.log import Log

DAY, START = 86_400, 1_600_000_000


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


def from_log(events, n_users=0, n_items=0):
    """The totals of (user, item, worth, day) events. User -1 is a guest; a day of None, no time."""
    users, items, worth, days = np.array(events, float).T
    users, items = users.astype(np.int32), items.astype(np.int32)
    log = Log(users, items, worth, START + DAY * days, np.full(len(users), -1, np.int32))
    totals = log.totals(max(n_users, users.max() + 1), max(n_items, items.max() + 1))
    return Dataset(**vars(totals), log=log, totalled=True)


def orders(users=30, items=16, each=14, days=100, seed=0):
    """A log of two camps of shoppers, with repeats, returns, guests and a few untimed events."""
    rng = np.random.default_rng(seed)
    events = []
    for user in np.repeat(np.arange(-1, users), each):
        item = 2 * rng.integers(items // 2) + (user + (rng.random() < 0.15)) % 2
        day = None if rng.random() < 0.03 else rng.integers(days)
        events.append((user, item, rng.choice([1, 1, 1, 1, 1, 2, 2, -1]), day))
    return events


def random_table(seed, users=9, items=8, density=0.7):
    """Whole stars in a users x items table, NaN for no rating."""
    rng = np.random.default_rng(seed)
    return np.where(
        rng.random((users, items)) < density, rng.integers(1, 6, (users, items)), np.nan
    )
