"""Lists and predictions for many users at once, by the array scorers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from math import isnan
from typing import TYPE_CHECKING, Any

import numpy as np

from recsql.core.parallel import compiler_starting
from recsql.core.ratings import Indices, Mask
from recsql.messages.progress import Progress
from recsql.rows import Prospect
from recsql.serving import array_lists
from recsql.serving.request import NEW, Request, Scored
from recsql.store import Entry, ModelInfo, Store

if TYPE_CHECKING:
    from recsql.serving.new_items import Ranker

BLOCK_ROWS = 100_000  # of lists, held in memory at once


class AllUsers:
    """All the ratings, and the model of each user, as they were in one transaction."""

    def __init__(
        self,
        store: Store,
        model: str | None,
        fallback: str | None = None,
        for_rating: bool = False,
        timed: bool = False,
    ) -> None:
        usual = store.models.find(model, for_rating=for_rating)
        arms = store.models.of_arms(for_rating) if model is None else {}
        models = [store.models.find(name) for name in {usual.name, *arms.values()}]
        timed = timed or fallback == "trending" or any(each.reads_times for each in models)
        with compiler_starting():
            snapshot = store.arrays.snapshot(timed)
        from recsql.core.scoring import Scorer

        self._data, self._users, self._items = snapshot.data, snapshot.users, snapshot.items
        self._models = np.array([arms.get(id_, usual.name) for id_ in self._users.ids], object)
        built_in = cache(
            partial(array_lists.built_in, store=store, ratings=self._data, items=self._items)
        )
        load = partial(store.arrays.load_model, users=self._users, items=self._items)
        self._model_of = cache(partial(load, built_in=built_in))
        self._scorers = {
            each.name: Scorer(self._model_of(each.key), self._data)
            for each in models
            if (self._models == each.name).any()
        }
        self._fallback = fallback and Scorer(built_in(fallback), self._data)
        self._turned_down = store.events.all_turned_down()
        self._available = array_lists.available(store, self._items)

    def titles(self, _: Sequence[str]) -> Mapping[str, str]:
        return self._data.titles

    def scored(self, request: Request, new: Ranker | None, progress: Progress) -> Iterator[Scored]:
        """Every user, in id order, a block at a time."""
        count = int(np.count_nonzero(self._users.keys))  # the rest are only in the log
        allowed = array_lists.allowed(request.wanted, self._items, self._available)
        depth = request.depth
        for users in self._blocks(count, depth):
            yield from self._block(users, depth, allowed, new)
            progress("Listing", int(users[-1]) + 1, count)

    def neighbors(self, model: ModelInfo, member: int, n: int) -> Iterator[tuple[str, list[Entry]]]:
        """Every item's, by a model or one member of a blend. Call it within the transaction."""
        from recsql.core.item_likeness import likeness_scorer

        items = self._items
        scorer = likeness_scorer(self._model_of(model.key), member, len(items))
        return chain.from_iterable(
            zip(
                items.ids_of(some),
                array_lists.best(scorer, some, n, self._available, items, self.titles),
                strict=True,
            )
            for some in self._blocks(len(items), n)
        )

    def audience(self, item_id: str, n: int) -> list[Prospect]:
        """For an instance that was made for one named model. Ties go to the lower id."""
        if not self._scorers:
            return []
        ((name, scorer),), data, item = (
            self._scorers.items(),
            self._data,
            self._items.of_id[item_id],
        )
        wanting = data.user_counts > 0
        wanting[data.users[data.items == item]] = scorer.model.repeats
        refusers = (user for user, items in self._turned_down.items() if item_id in items)
        wanting[[self._users.of_id[user] for user in refusers if user in self._users.of_id]] = False
        users = np.flatnonzero(wanting)
        scores = scorer.pairs(users, np.full(len(users), item))
        best = np.argsort(-scores.round(9), kind="stable")[: min(n, np.isfinite(scores).sum())]
        rows = enumerate(zip(users[best].tolist(), scores[best].tolist(), strict=True), 1)
        return [
            Prospect(item_id, rank, self._users.ids[user], score, name)
            for rank, (user, score) in rows
        ]

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[float | None]:
        """For users and items that are all known."""
        users = np.array([self._users.of_id[user] for user, _ in pairs], np.int32)
        items = np.array([self._items.of_id[item] for _, item in pairs], np.int32)
        found = np.full(len(pairs), np.nan)
        for name, scorer in self._scorers.items():
            mine = self._models[users] == name
            found[mine] = scorer.predictions(users[mine], items[mine])
        return [None if isnan(score) else score for score in found.tolist()]

    def _blocks(self, count: int, depth: int) -> Iterator[Indices]:
        """The numbers up to `count`, as many at once as can have their lists in memory."""
        step = max(BLOCK_ROWS // min(depth, len(self._items) + 1), 1)
        for start in range(0, count, step):
            yield np.arange(start, min(start + step, count), dtype=np.int32)

    def _block(
        self, users: Indices, depth: int, allowed: Mask | None, new: Ranker | None
    ) -> Iterator[Scored]:
        def lists(name: str, by: str | None, some: Indices, n: int) -> list[list[Entry]]:
            scorer: Any = self._fallback if by else self._scorers[name]
            return array_lists.best(scorer, some, n, allowed, self._items, self.titles)

        @cache
        def of_block(name: str, by: str | None) -> dict[int, list[Entry]]:
            some = users[self._models[users] == name]
            return dict(zip(some.tolist(), lists(name, by, some, depth), strict=True))

        def best(user: int, name: str, by: str | None, n: int) -> list[Entry]:
            if by == NEW and new:
                own = self._data.of_user(user)
                return new(
                    [*zip(self._items.keys[own.items], own.values, own.stamps, strict=True)], n
                )
            if n == depth:
                return of_block(name, by)[user]
            return lists(name, by, np.array([user], np.int32), n)[0]

        for user, name in zip(users.tolist(), self._models[users], strict=True):
            parts = partial(best, user, name), partial(self._contributions, user, name)
            user_id = self._users.ids[user]
            yield Scored(user_id, name, *parts, self._turned_down.get(user_id, ()))

    def _contributions(self, user: int, name: str, item_id: str) -> dict[str, float]:
        from recsql.core.contributions import contributions

        found = contributions(self._scorers[name].shape, user, self._items.of_id[item_id])
        return {self._items.ids[source]: value for source, value in found.items()}
