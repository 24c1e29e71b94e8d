"""Lists by the array scorers: what `sql/queries/recommend.sql` is to the scores in SQL."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from recsql import algorithms
from recsql.core.dataset import Dataset
from recsql.core.ratings import Indices, Mask
from recsql.core.shapes import Member
from recsql.fitting.pair_weights import Scope
from recsql.store import PAIR_MODELS, Entry, Filter, Store

if TYPE_CHECKING:
    from recsql.core.scoring import Scorer
    from recsql.store.ratings.numbering import Numbering


def best(
    scorer: Scorer,
    users: Indices,
    n: int,
    allowed: Mask | None,
    items: Numbering,
    titles_of: Callable[[list[str]], Mapping[str, str]],
) -> list[list[Entry]]:
    """A list for each of the users, who are in ascending order."""
    found = scorer.lists(users, n, allowed)
    ids = items.ids_of(found.items)
    titles = map(titles_of(ids).get, ids)
    entries = [*zip(ids, found.scores.tolist(), titles, found.support.tolist(), strict=True)]
    starts = np.searchsorted(found.users, users).tolist()
    return [entries[start:end] for start, end in pairwise([*starts, len(entries)])]


def allowed(wanted: Filter, items: Numbering, available: Mask | None) -> Mask | None:
    """Which of the available items a filter lets through; None for all."""
    if wanted == Filter():
        return available
    mask = np.full(len(items), wanted.only is None)
    for ids, value in (wanted.only or (), True), (wanted.exclude, False):
        mask[[items.of_id[id_] for id_ in ids if id_ in items.of_id]] = value
    return mask if available is None else mask & available


def available(store: Store, items: Numbering) -> Mask | None:
    return allowed(Filter(exclude=store.catalogue.hidden() or ()), items, None)


def built_in(
    name: str, store: Store, ratings: Dataset, items: Numbering, sources: list[int] | None = None
) -> Member:
    """A built-in model or a fallback. With `sources`, it has only the pairs of those item keys.

    In a cut table the stored rows decide. Otherwise, joining again is quicker than fetching them.
    """
    algorithm: Any = algorithms.build(name)
    if name not in PAIR_MODELS:
        return algorithm.fit(ratings)
    if name == "affinity" and ratings.neighbors:
        scope = Scope(kept=[store.arrays.numbered_pairs(items, sources)])
    elif sources:
        scope = Scope(items.of_keys(np.array(sources)))
    else:
        scope = Scope(any_size=store.models.find(name).has_all_pairs)
    return algorithm.fit(ratings, scope=scope)
