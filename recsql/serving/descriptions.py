"""Ranks by titles and tags alone, for items that few have rated. It needs no training."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from recsql.core.ratings import Floats, Indices
from recsql.fitting.descriptions import Descriptions
from recsql.serving import array_models
from recsql.store import Entry, Filter, Rated, Store

if TYPE_CHECKING:
    from recsql.fitting.description_search import DescriptionSearch

SOURCES = 50  # at most so many of a user's items are compared with the new ones

Ranker = Callable[[Sequence[Rated], int], list[Entry]]
"""Gives the best so many items for some ratings."""
Matcher = Callable[[Sequence[str], int], list[list[Entry]]]
"""Gives, for each of some items' ids, so many others that are described most like it."""


class ItemDescriptions:
    """The TF-IDF vectors of all the titles and tags, as they were when it was made."""

    def __init__(self, store: Store) -> None:
        self.version = store.catalogue.versions()[0]
        self._items, self._titles = store.arrays.items(), store.catalogue.titles()
        titles = [*map(self._titles.get, self._items.ids)]
        self._descriptions = Descriptions(titles, store.arrays.item_tags(self._items))
        self._popular: tuple[int, Indices] | None = None  # with the count of ratings at the time

    def ranker(self, store: Store, wanted: Filter, new: Sequence[tuple[int, int]]) -> Ranker:
        """Ranks the described ones of the `new` items, given as keys and numbers of raters.

        An item scores its mean likeness to the user's latest well-rated ones, times a share that
        falls from 1 to 0 as it gains raters. Those that are like none of them come last, with a
        score of 0.
        """
        raters = self._by_number(new, missing=-1)
        described = np.diff(self._descriptions.vectors.indptr) > 0
        candidates = np.flatnonzero((raters >= 0) & described).astype(np.int32)
        targets = self._allowed(store, wanted, candidates)
        shares = 1 - raters[targets] / store.evidence.established_at()
        likeness = self._descriptions.towards(targets)

        def rank(rated: Sequence[Rated], n: int) -> list[Entry]:
            keys, values, times = np.array(rated, float).reshape(-1, 3).T
            latest = np.lexsort((keys, -times))
            liked = latest[values[latest] >= np.median(values)][:SOURCES] if len(keys) else latest
            alike = likeness(self._numbers(keys[liked]))
            support = np.bincount(alike.indices, minlength=len(targets))
            scores = shares * alike.sum(axis=0) / max(len(liked), 1)
            best = np.argsort(-scores.round(9), kind="stable")[: n + len(keys)]
            best = best[~np.isin(targets[best], self._numbers(keys))][:n]
            ids = self._items.ids_of(targets[best])
            columns = scores[best].tolist(), map(self._titles.get, ids), support[best].tolist()
            return [*zip(ids, *columns, strict=True)]

        return rank

    def matcher(self, store: Store) -> Matcher:
        """It matches with any item, rated or not. Among equals the most rated come first."""
        targets = self._allowed(store, Filter(), self._most_rated_first(store))
        ids, number_of = self._items.ids, self._items.of_id

        def match(item_ids: Sequence[str], n: int) -> list[list[Entry]]:
            known = [id_ for id_ in item_ids if id_ in number_of]
            sources = np.array([number_of[id_] for id_ in known], np.int32)
            found = dict(zip(known, self._search.nearest(sources, n, targets), strict=True))
            return [
                [
                    (ids[other], likeness, self._titles.get(ids[other]), 0)
                    for other, likeness in zip(*found.get(id_, ((), ())), strict=True)
                ]
                for id_ in item_ids
            ]

        return match

    def can_match(self, keys: Sequence[int]) -> bool:
        """Whether each of these items shares a tag or a title word with some other."""
        vectors, numbers = self._descriptions.vectors, self._numbers(keys)
        shared = np.bincount(vectors.indices, minlength=vectors.shape[1]) > 1
        return len(numbers) == len(keys) and bool((vectors[numbers] @ shared).all())

    @cached_property
    def _search(self) -> DescriptionSearch:
        from recsql.fitting.description_search import DescriptionSearch

        return DescriptionSearch(self._descriptions.vectors)

    def _most_rated_first(self, store: Store) -> Indices:
        """It only settles ties, so it is kept until the number of ratings has moved by 1%."""
        count, popular = store.evidence.rating_count(), self._popular
        if popular is None or abs(count - popular[0]) > count / 100:
            raters = self._by_number(store.evidence.raters(), missing=0)
            popular = self._popular = count, np.argsort(-raters, kind="stable").astype(np.int32)
        return popular[1]

    def _by_number(self, values_by_key: Sequence[tuple[int, int]], missing: int) -> Indices:
        keys, values = np.array(values_by_key, int).reshape(-1, 2).T
        found = np.full(len(self._items) + 1, missing)  # the last place takes the unknown keys
        found[self._items.of_keys(keys)] = values
        return found[:-1]

    def _numbers(self, keys: Sequence[int] | Floats) -> Indices:
        """An item that is newer than the descriptions has none."""
        numbers = self._items.of_keys(np.array(keys, int))
        return np.sort(numbers[numbers >= 0])

    def _allowed(self, store: Store, wanted: Filter, numbers: Indices) -> Indices:
        mask = array_models.allowed(wanted, self._items, array_models.available(store, self._items))
        return numbers if mask is None else numbers[mask[numbers]]
