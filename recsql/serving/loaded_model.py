"""A model's item weights or factors in memory, which score one user at a time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from recsql.core.ratings import Mask, Ratings
from recsql.core.scoring import Scorer
from recsql.core.shapes import Blend, Factors, Member, Model
from recsql.pipeline import Ranking
from recsql.pipeline.array_ranking import ArrayRanking, ItemNames
from recsql.pipeline.batch import DEEPER
from recsql.serving import array_models
from recsql.store import Entry, Filter, Item, ModelInfo, Store, Subject

_ONLY_USER = np.zeros(1, np.int32)


class LoadedModel:
    """Each request still reads its user from the file, so a list follows their ratings."""

    def __init__(self, store: Store, model: ModelInfo, sources: list[int] | None = None) -> None:
        """For a built-in model, `sources` are the keys of the only items whose pairs it needs."""
        self._info = model
        # Items that arrive after the load all take a spare number, which has no score.
        self._items = store.arrays.items().extended([""])

        def built_in(name: str) -> Member:
            data = replace(store.arrays.snapshot(model.reads_times).data, n_items=len(self._items))
            return array_models.built_in(name, store, data, self._items, sources)

        self._model = store.arrays.load_model(model.key, None, self._items, built_in)
        self._available: tuple[object, Mask | None] = None, None
        self._likeness: Scorer | None = None

    def ranking(self, store: Store, info: ModelInfo, subject: Subject, wanted: Filter) -> Ranking:
        model = self._with_user_factors(store, subject)
        if info.repeats != model.repeats:  # a job may allow what the model alone would not
            model = replace(model, repeats=info.repeats)
        scorer = Scorer(model, self._matrix(store, subject))
        names = ItemNames(self._items.ids, self._items.of_id, store.catalogue.titles)
        return ArrayRanking(
            info.name, scorer, _ONLY_USER, self._allowed(store, wanted), names, info.baseline
        )

    def nearest(self, store: Store, member: int, item: Item, n: int) -> list[Entry]:
        """An item's n nearest, by the model or a blend's member, and all that tie with them."""
        from recsql.core.item_likeness import likeness_scorer

        if item.id not in self._items.of_id:
            return []
        self._likeness = self._likeness or likeness_scorer(self._model, member, len(self._items))
        own = np.array([self._items.of_id[item.id]], np.int32)
        names = ItemNames(self._items.ids, self._items.of_id, lambda item_ids: {})
        ranking = ArrayRanking("", self._likeness, own, self._allowed(store, Filter()), names)
        for depth in (n + DEEPER**times for times in count()):
            (found,) = ranking.best([0], depth)
            if len(found) < depth or round(found[-1][1], 9) < round(found[n - 1][1], 9):
                break
        return found

    def _allowed(self, store: Store, wanted: Filter) -> Mask | None:
        available = self._available
        if (version := store.catalogue.versions()[1]) != available[0]:
            available = self._available = version, array_models.available(store, self._items)
        return array_models.allowed(wanted, self._items, available[1])

    def _with_user_factors(self, store: Store, subject: Subject) -> Model:
        """The model with a known user's biases and factors. The scorer folds a visitor in."""
        model = self._model
        if not subject.key or not self._info.has_factors:
            return model
        own = groupby(store.scores.own_factors(self._info, subject), itemgetter(0))

        def with_user(member: Member) -> Member:
            return _with_user(member, next(own)[1]) if isinstance(member, Factors) else member

        if isinstance(model, Blend):
            return replace(model, members=tuple(map(with_user, model.members)))
        return with_user(model)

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
