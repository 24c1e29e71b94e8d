"""Computes item-to-item weights in memory from the self-join of the ratings.

The built-in models, `affinity` and `distance`, use this when they score with arrays and not SQL.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from recsql.core.ratings import Floats, Indices, Ratings
from recsql.errors import InputError
from recsql.selfjoin import Pairs, Triples, duck

MOST_PAIRS = 100_000_000  # about 5 GB in memory


class Scope(NamedTuple):
    """Which item pairs to compute weights for."""

    items: Indices | None = None  # if given, only the item pairs that start at one of these items
    any_size: bool = False  # ignore MOST_PAIRS, as when the user has chosen to store that many
    # Blocks of item pairs to use in place of the self-join, when only each item's strongest are
    # kept.
    kept: Sequence[Pairs] = ()


WHOLE = Scope()


def pair_weights(
    ratings: Ratings, weigh: Callable[[Pairs], Floats], scope: Scope
) -> dict[str, Any]:
    """The weight of each item pair, as the CSR arrays that construct a `Similarities`.

    Item pairs with a weight of 0 are left out.
    """
    counts = np.zeros(ratings.n_items, np.int64)
    parts: dict[str, list[Any]] = {"columns": [], "weights": [], "co_raters": []}
    with nullcontext(scope.kept) if scope.kept else _join(ratings, scope) as blocks:
        for pairs in blocks:
            weights = weigh(pairs)
            if not weights.all():
                pairs, weights = pairs.take(np.flatnonzero(weights)), weights[weights != 0]
            counts += np.bincount(pairs.items, minlength=ratings.n_items)
            parts["columns"].append(pairs.others.astype(np.int32))
            parts["weights"].append(weights)
            parts["co_raters"].append(pairs.co_raters)
    # Concatenating copies, so each column's blocks are freed before the next column is joined.
    joined = {name: np.concatenate(parts.pop(name)) for name in [*parts]}
    return {"starts": np.concatenate([[0], np.cumsum(counts)]), **joined}


def _join(ratings: Ratings, scope: Scope) -> AbstractContextManager[Iterable[Pairs]]:
    triples, bound = Triples(ratings.users, ratings.items, ratings.values), ratings.size.most_pairs
    if scope.items is not None:
        joined_rows = ratings.user_counts[ratings.users[np.isin(ratings.items, scope.items)]].sum()
        bound = min(joined_rows, len(scope.items) * ratings.n_items) // 2
    if bound > MOST_PAIRS and not scope.any_size:
        raise InputError(
            f"This could take {bound:,} item pairs, and at most {MOST_PAIRS:,} are held in "
            "memory. Choose a trained model, such as item-knn or als."
        )
    return duck.item_pairs(triples) if scope.items is None else duck.pairs_of(triples, scope.items)
