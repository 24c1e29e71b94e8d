"""Ranks by titles and tags alone, for items that nobody has rated. It needs no training."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from recsql.core.ratings import Floats, Indices
from recsql.fitting.descriptions import Descriptions
from recsql.serving import array_lists
from recsql.store import Entry, Filter, Rated, Store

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
        unrated = self._numbers([item.key for item in store.catalogue.unrated()])
        targets = self._allowed(store, wanted, unrated)
        likeness = self._descriptions.towards(targets)

        def rank(rated: Sequence[Rated], n: int) -> list[Entry]:
            keys, values, times = np.array(rated, float).reshape(-1, 3).T
            if not len(keys):
                return []
            latest = np.lexsort((keys, -times))
            liked = latest[values[latest] >= np.median(values)][:SOURCES]
            alike = likeness(self._numbers(keys[liked]))
            return self._best(alike, targets, self._numbers(keys), n, len(liked))

        return rank

    def matcher(self, store: Store) -> Callable[[str, int], list[Entry]]:
        """Gives so many items, rated or not, that are described most like the one with an id."""
        targets = self._allowed(store, Filter(), np.arange(len(self._items), dtype=np.int32))
        likeness = self._descriptions.towards(targets)

        def match(item_id: str, n: int) -> list[Entry]:
            if item_id not in self._items.of_id:
                return []
            own = np.array([self._items.of_id[item_id]], np.int32)
            return self._best(likeness(own), targets, own, n, 1)

        return match

    def _numbers(self, keys: Sequence[int] | Floats) -> Indices:
        """An item that is newer than the descriptions has none."""
        numbers = self._items.of_keys(np.array(keys, int))
        return np.sort(numbers[numbers >= 0])

    def _allowed(self, store: Store, wanted: Filter, numbers: Indices) -> Indices:
        mask = array_lists.allowed(wanted, self._items, array_lists.available(store, self._items))
        return numbers if mask is None else numbers[mask[numbers]]

    def _best(
        self, likeness: csr_array, targets: Indices, barred: Indices, n: int, divisor: int
    ) -> list[Entry]:
        places, of_entry, support = np.unique(
            likeness.indices, return_inverse=True, return_counts=True
        )
        items, scores = targets[places], np.bincount(of_entry, likeness.data) / divisor
        best = np.argsort(-scores.round(9), kind="stable")[: n + len(barred)]
        best = best[~np.isin(items[best], barred)][:n]
        ids = self._items.ids_of(items[best])
        columns = scores[best].tolist(), map(self._titles.get, ids), support[best].tolist()
        return [*zip(ids, *columns, strict=True)]
