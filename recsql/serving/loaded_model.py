"""One user's list by arrays, from what a model knows of items."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from recsql.core.contributions import contributions
from recsql.core.ratings import Mask, Ratings
from recsql.core.scoring import Scorer
from recsql.core.shapes import Blend, Factors, Member, Model
from recsql.serving import array_lists
from recsql.serving.request import FURTHER, Ranking
from recsql.store import Entry, Filter, Item, ModelInfo, Store, Subject

_THE_USER = np.zeros(1, np.int32)


class LoadedModel:
    """Each request still reads its user from the file, so a list follows their ratings."""

    def __init__(self, store: Store, model: ModelInfo, sources: list[int] | None = None) -> None:
        """A model that reads pairs gets only those of the items with the keys in `sources`."""
        self._info = model
        # Items that arrive after the load all take a spare number, which has no score.
        self._items = store.arrays.items().extended([""])

        def built_in(name: str) -> Member:
            data = replace(store.arrays.snapshot(model.reads_times).data, n_items=len(self._items))
            return array_lists.built_in(name, store, data, self._items, sources)

        self._model = store.arrays.load_model(model.key, None, self._items, built_in)
        self._available: tuple[object, Mask | None] = None, None
        self._likeness: Scorer | None = None

    def ranking(self, store: Store, subject: Subject, wanted: Filter) -> Ranking:
        items, allowed = self._items, self._allowed(store, wanted)
        scorer = Scorer(self._knowing(store, subject), self._matrix(store, subject))

        def best(n: int) -> list[Entry]:
            return array_lists.best(scorer, _THE_USER, n, allowed, items, store.catalogue.titles)[0]

        def by_own_item(item_id: str) -> dict[str, float]:
            found = contributions(scorer.shape, 0, items.of_id[item_id])
            return {items.ids[source]: value for source, value in found.items()}

        return Ranking(best, by_own_item)

    def nearest(self, store: Store, member: int, item: Item, n: int) -> list[Entry]:
        """An item's n nearest, by the model or a blend's member, and all that tie with them."""
        from recsql.core.item_likeness import likeness_scorer

        if item.id not in self._items.of_id:
            return []
        self._likeness = self._likeness or likeness_scorer(self._model, member, len(self._items))
        own = np.array([self._items.of_id[item.id]], np.int32)
        best = partial(array_lists.best, self._likeness, own)
        allowed = self._allowed(store, Filter())
        for depth in (n + FURTHER**times for times in count()):
            (found,) = best(depth, allowed, self._items, lambda _: {})
            if len(found) < depth or round(found[-1][1], 9) < round(found[n - 1][1], 9):
                break
        return found

    def _allowed(self, store: Store, wanted: Filter) -> Mask | None:
        available = self._available
        if (version := store.catalogue.versions()[1]) != available[0]:
            available = self._available = version, array_lists.available(store, self._items)
        return array_lists.allowed(wanted, self._items, available[1])

    def _knowing(self, store: Store, subject: Subject) -> Model:
        """The model with a known user's biases and factors. The scorer folds a visitor in."""
        model = self._model
        if not subject.key or "factors" not in self._info.shapes:
            return model
        own = groupby(store.scores.own_factors(self._info, subject), itemgetter(0))

        def knowing(member: Member) -> Member:
            return _with_user(member, next(own)[1]) if isinstance(member, Factors) else member

        if isinstance(model, Blend):
            return replace(model, members=tuple(map(knowing, model.members)))
        return knowing(model)

    def _matrix(self, store: Store, subject: Subject) -> Ratings:
        """The subject's ratings, as those of the one user of a matrix."""
        keys, values, times = store.arrays.profile(subject.key, subject.ratings)
        items = self._items.of_keys(keys) % len(self._items)  # -1 is the spare
        order, users = items.argsort(), np.zeros(len(items), np.int32)
        return Ratings(users, items[order], values[order], 1, len(self._items), times[order])


def _with_user(model: Factors, rows: Iterator[Any]) -> Factors:
    own = np.array([*rows], float)
    factors = model.user_factors if np.isnan(own[0, 2]) else own[:, 2:].reshape(1, -1)
    return replace(model, trained=np.ones(1, bool), user_bias=own[:1, 1], user_factors=factors)
