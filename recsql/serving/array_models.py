"""What scoring by arrays needs from the file: the built-in models, and the listable items."""

from typing import TYPE_CHECKING, Any

import numpy as np

from recsql import algorithms
from recsql.core.dataset import Dataset
from recsql.core.ratings import Mask
from recsql.core.shapes import Member
from recsql.fitting.pair_weights import Scope
from recsql.store import PAIR_MODELS, Filter, Store

if TYPE_CHECKING:
    from recsql.store.ratings.numbering import Numbering


def allowed(wanted: Filter, items: "Numbering", available: Mask | None) -> Mask | None:
    """Which of the available items a filter lets through, by number; None for all."""
    if wanted.only is None and not wanted.exclude:
        return available
    mask = np.full(len(items), wanted.only is None)
    for ids, value in (wanted.only or (), True), (wanted.exclude, False):
        mask[[items.of_id[id_] for id_ in ids if id_ in items.of_id]] = value
    return mask if available is None else mask & available


def available(store: Store, items: "Numbering") -> Mask | None:
    """Which items are not hidden, by number; None for all."""
    return allowed(Filter(exclude=store.catalogue.hidden()), items, None)


def built_in(
    name: str, store: Store, ratings: Dataset, items: "Numbering", sources: list[int] | None = None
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
