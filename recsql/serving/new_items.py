"""Ranks by titles and tags alone, for items that nobody has rated. It needs no training."""

from collections.abc import Callable, Sequence

import numpy as np

from recsql.core.ratings import Floats, Indices
from recsql.fitting.descriptions import Descriptions
from recsql.serving import array_lists
from recsql.store import Entry, Filter, Item, Rated, Store

SOURCES = 50  # the most of a user's items that speak for new ones

Ranker = Callable[[Sequence[Rated], int], list[Entry]]
"""Gives the best so many items for some ratings."""


class NewItems:
    def __init__(self, store: Store) -> None:
        self.version = store.catalogue.versions()[0]
        self._items, self._titles = store.arrays.items(), store.catalogue.titles()
        titles = [*map(self._titles.get, self._items.ids)]
        self._descriptions = Descriptions(titles, store.arrays.item_tags(self._items))

    def ranker(self, store: Store, wanted: Filter) -> Ranker:
        """An unrated item scores its mean likeness to the user's latest well-rated ones."""
        targets = self._allowed(store, wanted, self._numbers(store.catalogue.unrated()))

        def rank(rated: Sequence[Rated], n: int) -> list[Entry]:
            keys, values, times = np.array(rated, float).reshape(-1, 3).T
            if not len(keys):
                return []
            latest = np.lexsort((keys, -times))
            liked = latest[values[latest] >= np.median(values)][:SOURCES]
            others = targets[~np.isin(targets, self._numbers(keys))]
            return self._best(self._numbers(keys[liked]), others, n, len(liked))

        return rank

    def like(self, store: Store, item: Item, n: int) -> list[Entry]:
        """The items, rated or not, that are described most like this one."""
        everything = np.arange(len(self._items), dtype=np.int32)
        targets = self._allowed(store, Filter(exclude=[item.id]), everything)
        return self._best(self._numbers([item.key]), targets, n, 1)

    def _numbers(self, keys: Sequence[int] | Floats) -> Indices:
        """An item that is newer than the descriptions has none."""
        numbers = self._items.of_keys(np.array(keys, int))
        return np.sort(numbers[numbers >= 0])

    def _allowed(self, store: Store, wanted: Filter, numbers: Indices) -> Indices:
        mask = array_lists.allowed(wanted, self._items, array_lists.available(store, self._items))
        return numbers if mask is None else numbers[mask[numbers]]

    def _best(self, sources: Indices, targets: Indices, n: int, divisor: int) -> list[Entry]:
        likeness = self._descriptions.likeness(sources, targets)
        scores = likeness.sum(axis=0) / divisor
        support = np.bincount(likeness.indices, minlength=len(targets))
        places = np.argsort(-scores.round(9), kind="stable")[: min(n, np.count_nonzero(scores))]
        ids = self._items.ids_of(targets[places])
        columns = scores[places].tolist(), map(self._titles.get, ids), support[places].tolist()
        return [*zip(ids, *columns, strict=True)]
