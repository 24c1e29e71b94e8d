"""Metrics of what the lists show, whether or not it is liked."""

import numpy as np
from numpy import uintp

from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Ratings
from recsql.core.score_rows import Sparse, grouped
from recsql.core.scoring import Lists
from recsql.evaluation.splits import Split

_TERMS = 1 << 24  # in one thread's block


def variety(split: Split, lists: Lists) -> dict[str, float]:
    """`catalog`, `novelty` and `diversity` of the counted users' lists.

    Novelty is left out if there is no list, and diversity if none has two items.
    """
    train, counted = split.train, split.counted[lists.users]
    users, items = lists.users[counted], lists.items[counted]
    metrics: dict[str, float] = {
        "catalog": len(np.unique(items)) / np.count_nonzero(split.candidates)
    }
    if len(items):
        metrics["novelty"] = np.log2(split.warm.sum() / train.item_counts[items]).mean()
    sizes = np.bincount(users)
    if (sizes > 1).any():
        cosines = np.bincount(users, _cosines(train, users, items))[sizes > 1]
        metrics["diversity"] = 1 - np.mean(cosines / (sizes * (sizes - 1))[sizes > 1])
    return metrics


def _cosines(train: Ratings, users: Indices, items: Indices) -> Floats:
    """For each list entry, the sum of its rater set's cosines with the others in its list.

    An item's co-raters are counted once, however many lists it is in.
    """
    listed = np.unique(items)
    ratings = train.select(np.isin(train.items, listed))
    raters = grouped(ratings.items, ratings.users, ratings.values, train.n_items)
    rated = Sparse(ratings.starts, ratings.items, ratings.values)
    scales = 1 / np.sqrt(train.item_counts[items])
    lists = grouped(users, items, scales, train.n_users)
    entries = grouped(items, np.arange(len(items), dtype=np.int32), scales, train.n_items)
    totals = np.zeros(len(items))

    def add_up(span: slice) -> None:
        shared = np.zeros(train.n_items)
        _add_cosines(listed[span], raters, rated, entries, users, lists, shared, totals)

    terms = np.bincount(ratings.items, ratings.user_counts[ratings.users])[listed]
    list(in_parallel(add_up, spans(terms, _TERMS)))
    return totals


@kernel
def _add_cosines(
    block: Indices,
    raters: Sparse,
    rated: Sparse,
    entries: Sparse,
    users: Indices,
    lists: Sparse,
    shared: Floats,
    totals: Floats,
) -> None:
    for item in block:
        _count_co_raters(item, raters, rated, 1.0, shared)
        for at in range(entries.starts[item], entries.starts[item + 1]):
            entry = entries.columns[at]
            for other in range(lists.starts[users[entry]], lists.starts[users[entry] + 1]):
                if other != entry:
                    scale = entries.values[at] * lists.values[other]
                    totals[entry] += scale * shared[lists.columns[other]]
        _count_co_raters(item, raters, rated, -1.0, shared)  # back to zeros


@kernel
def _count_co_raters(item: int, raters: Sparse, rated: Sparse, step: float, out: Floats) -> None:
    for at in range(raters.starts[item], raters.starts[item + 1]):
        user = raters.columns[at]
        for entry in range(uintp(rated.starts[user]), uintp(rated.starts[user + 1])):
            out[uintp(rated.columns[entry])] += step
