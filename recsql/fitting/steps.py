"""Replays the users' histories: at each step, what they had done last and what they did next."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Mask, Offsets
from recsql.core.score_rows import Sparse
from recsql.core.trend import MOST_REPEATS, activity, first_each_day


class Steps(NamedTuple):
    """Steps x items. A step is all that one user did at one instant, such as an order."""

    before: csr_array  # the history as `shapes.Sequences` would have read it
    taken: csr_array  # 1 for each item of the step
    ratings: Offsets  # for each step, the place of the rating of its first item


def people_of(log: Log) -> Indices:
    """Who made each event: its user, a number from -2 down for a guest's basket, or else -1."""
    return np.where(log.users < 0, -2 - log.baskets, log.users)


def steps_of(ratings: Dataset, depth: int) -> Steps:
    """The steps of the activity behind the ratings. What has no time is a user's first step.

    Only a user's first few visits to an item in a day count, or one of them could teach any link.
    """
    rows = activity(ratings)
    users, items, times = rows.select(first_each_day(rows, MOST_REPEATS))
    places, rated = ratings.find(users, items)
    places, times = places[rated], np.nan_to_num(times[rated], nan=-np.inf)
    order = np.lexsort((places, times, users[rated]))
    places, times = places[order], times[order]
    new_user = np.diff(ratings.users[places], prepend=-1) != 0
    new_step = new_user | (times != np.roll(times, 1))
    distinct = new_step | (places != np.roll(places, 1))
    places, firsts = places[distinct], np.flatnonzero(new_step[distinct])
    taken = Sparse(np.append(firsts, len(places)), ratings.items[places], np.ones(len(places)))
    room = np.minimum(ratings.user_counts[ratings.users[places[firsts]]], depth).sum()
    before = Sparse(np.zeros_like(taken.starts), np.empty(room, np.int32), np.empty(room))
    _replay(taken, new_user[new_step], depth, np.full(ratings.n_items, -1), before)

    def matrix(rows: Sparse) -> csr_array:
        used = slice(rows.starts[-1])
        parts = rows.values[used].astype(np.float32), rows.columns[used], rows.starts
        return csr_array(parts, shape=(len(firsts), ratings.n_items))

    return Steps(matrix(before), matrix(taken), places[firsts])


@kernel
def _replay(taken: Sparse, new_user: Mask, depth: int, last_step: Offsets, out: Sparse) -> None:
    """Each row is the items of the step before, then the rest of the row before, up to `depth`."""
    items: Indices = out.columns
    weights: Floats = out.values
    end = 0
    for step in range(len(new_user)):
        start = end
        if not new_user[step]:
            for entry in range(taken.starts[step - 1], taken.starts[step]):
                last_step[taken.columns[entry]] = step - 1
                if end - start < depth:
                    items[end], weights[end] = taken.columns[entry], 1.0
                    end += 1
            tied = 0.0  # the weight, in the row before, of the item placed last
            for entry in range(out.starts[step - 1], start):
                if end - start < depth and last_step[items[entry]] != step - 1:
                    weight = weights[end - 1] if weights[entry] == tied else 1 / (1 + end - start)
                    items[end], weights[end], tied = items[entry], weight, weights[entry]
                    end += 1
        out.starts[step + 1] = end
