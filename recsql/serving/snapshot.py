"""The whole file as arrays, for requests that concern every user or every item."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from recsql.core.parallel import compiler_starting
from recsql.core.ratings import Indices, Mask
from recsql.pipeline.array_ranking import ItemNames
from recsql.rows import Job
from recsql.serving import array_models
from recsql.store import ModelInfo, Store

if TYPE_CHECKING:
    from recsql.core.scoring import Scorer
    from recsql.core.shapes import Model

BATCH_ROWS = 100_000  # of lists, held in memory at once


class Snapshot:
    """Models are loaded on request, which must be within the transaction that made this."""

    def __init__(self, store: Store, with_log: bool) -> None:
        with compiler_starting():
            found = store.arrays.snapshot(with_log)
        self.data, self.users, self.items = found.data, found.users, found.items
        self.names = ItemNames(self.items.ids, self.items.of_id, lambda ids: found.data.titles)
        self.available = array_models.available(store, self.items)
        self._built_in = cache(
            partial(array_models.built_in, store=store, ratings=self.data, items=self.items)
        )
        self._load = cache(
            partial(
                store.arrays.load_model, users=self.users, items=self.items, built_in=self._built_in
            )
        )

    def model(self, info: ModelInfo) -> Model:
        return self._load(info.key)

    def scorer(self, info: ModelInfo) -> Scorer:
        from recsql.core.scoring import Scorer

        return Scorer(self.model(info), self.data)

    def fallback_scorer(self, name: str) -> Scorer:
        from recsql.core.scoring import Scorer

        return Scorer(self._built_in(name), self.data)

    def batches(self, count: int, depth: int) -> Iterator[Indices]:
        """The numbers below `count`, as many at once as can have lists of this depth in memory."""
        step = max(BATCH_ROWS // min(depth, len(self.items) + 1), 1)
        for start in range(0, count, step):
            yield np.arange(start, min(start + step, count), dtype=np.int32)


class ServingModels:
    """Which model serves each user: the named one, else their arm's, else the default."""

    def __init__(self, store: Store, name: str | None, job: Job = "ranking") -> None:
        self._default = store.models.find(name, job=job).name
        self._arms = store.models.of_arms(job) if name is None else {}
        self._models = [*map(store.models.find, {self._default, *self._arms.values()})]
        self.read_the_log = any(model.reads_times for model in self._models)

    def scorers(self, snapshot: Snapshot) -> list[tuple[ModelInfo, Scorer, Mask]]:
        """Each model that serves anyone, with its scorer, and which users it serves."""
        names = np.array([self._arms.get(id_, self._default) for id_ in snapshot.users.ids], object)
        served = {model: names == model.name for model in self._models}
        return [(m, snapshot.scorer(m), users) for m, users in served.items() if users.any()]
