"""Lists and predictions for many users at once, by the array scorers."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from math import isnan
from typing import Any

import numpy as np

from recsql.core.parallel import compiler_starting
from recsql.core.ratings import Indices
from recsql.fitting.pair_weights import Scope
from recsql.progress import Progress
from recsql.serving import array_lists
from recsql.serving.request import Request, Scored
from recsql.store import Entry, Store

BLOCK_ROWS = 100_000  # of lists, held in memory at once


class AllUsers:
    """All the ratings, and the model of each user, as they were in one transaction."""

    def __init__(
        self, store: Store, model: str | None, fallback: str | None = None, for_rating: bool = False
    ) -> None:
        usual = store.models.find(model, for_rating=for_rating)
        arms = store.models.of_arms(for_rating) if model is None else {}
        models = [store.models.find(name) for name in {usual.name, *arms.values()}]
        timed = fallback == "trending" or any(each.reads_times for each in models)
        with compiler_starting():
            snapshot = store.arrays.snapshot(timed)
        from recsql.core.scoring import Scorer

        self._data, self._users, self._items = snapshot.data, snapshot.users, snapshot.items
        self._models = np.array([arms.get(id_, usual.name) for id_ in self._users.ids], object)
        scope = Scope(any_size=usual.pairs_stored)
        built_in = cache(partial(array_lists.built_in, ratings=self._data, scope=scope))
        load = partial(store.arrays.load_model, users=self._users, items=self._items)
        self._scorers = {
            each.name: Scorer(load(each.key, built_in=built_in), self._data)
            for each in models
            if (self._models == each.name).any()
        }
        self._fallback = fallback and Scorer(built_in(fallback), self._data)

    def scored(self, request: Request, progress: Progress) -> Iterator[Scored]:
        """Every user, in id order, a block at a time."""
        count = int(np.count_nonzero(self._users.keys))  # the rest are only in the log
        step = max(BLOCK_ROWS // min(request.n, len(self._items) + 1), 1)
        for start in range(0, count, step):
            users = np.arange(start, min(start + step, count), dtype=np.int32)
            yield from self._block(users, request)
            progress("Listing", int(users[-1]) + 1, count)

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[float | None]:
        """For users and items that are all known."""
        users = np.array([self._users.of_id[user] for user, _ in pairs], np.int32)
        items = np.array([self._items.of_id[item] for _, item in pairs], np.int32)
        found = np.full(len(pairs), np.nan)
        for name, scorer in self._scorers.items():
            mine = self._models[users] == name
            found[mine] = scorer.predictions(users[mine], items[mine])
        return [None if isnan(score) else score for score in found.tolist()]

    def _block(self, users: Indices, request: Request) -> Iterator[Scored]:
        def best(scorer: Any, some: Indices) -> dict[int, list[Entry]]:
            lists = array_lists.best(
                scorer, some, request, self._items, lambda _: self._data.titles
            )
            return dict(zip(some.tolist(), lists, strict=True))

        found: dict[int, list[Entry]] = {}
        for name, scorer in self._scorers.items():
            found |= best(scorer, users[self._models[users] == name])
        spare = cache(partial(best, self._fallback, users))
        for user in users.tolist():
            own = partial(lambda user, _: spare()[user], user)
            yield Scored(self._users.ids[user], self._models[user], found[user], own)
