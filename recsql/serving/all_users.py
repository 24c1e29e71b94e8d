"""Every user's list, scored by arrays in batches."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import merge
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from recsql import pipeline
from recsql.core.ratings import Indices
from recsql.messages.progress import Progress
from recsql.pipeline import Entry, Page
from recsql.pipeline.array_ranking import ArrayRanking
from recsql.rows import Recommendation
from recsql.serving import array_models
from recsql.serving.model_cache import ModelCache
from recsql.serving.rankings import NEW, OneAtATime
from recsql.serving.reasons import as_rows
from recsql.serving.request import Request
from recsql.serving.snapshot import ServingModels, Snapshot
from recsql.store import ModelInfo, Store

if TYPE_CHECKING:
    from recsql.core.scoring import Scorer


class AllUsers:
    """It reads all that it needs when it is made, so the lists can outlive the transaction."""

    def __init__(self, store: Store, request: Request, cache: ModelCache) -> None:
        self._request, models = request, ServingModels(store, request.model)
        needs_new = request.new or request.fallback
        self._rank_new = cache.new_item_ranker(store, request.filter) if needs_new else None
        with_log = models.read_the_log or request.fallback == "trending"
        self.snapshot = snapshot = Snapshot(store, with_log)
        self._scorers = models.scorers(snapshot)
        self._fallback = snapshot.fallback_scorer(request.fallback) if request.fallback else None
        self._allowed = array_models.allowed(request.filter, snapshot.items, snapshot.available)
        self._turned_down = store.events.all_turned_down()
        self._tags = store.catalogue.tags() if request.options.max_per_tag else {}

    def rows(self, progress: Progress) -> Iterator[Recommendation]:
        why, titles_of = self._request.why, self.snapshot.names.titles_of
        pages = self.pages(progress)
        return chain.from_iterable(as_rows(page, at, why, titles_of) for at, page in pages)

    def pages(self, progress: Progress) -> Iterator[tuple[int, Page]]:
        """Each user's page in id order, after its position in its batch."""
        count = int(np.count_nonzero(self.snapshot.users.keys))  # the rest have no rating
        for users in self.snapshot.batches(count, self._request.options.depth):
            by_model = [
                self._numbered_pages(model, scorer, users[served[users]])
                for model, scorer, served in self._scorers
            ]
            yield from map(itemgetter(1), merge(*by_model))
            progress("Listing", int(users[-1]) + 1, count)

    def _numbered_pages(
        self, model: ModelInfo, scorer: Scorer, users: Indices
    ) -> Iterator[tuple[int, tuple[int, Page]]]:
        request, snapshot = self._request, self.snapshot

        def ranking(name: str, scorer: Scorer, baseline: str | None) -> ArrayRanking:
            return ArrayRanking(name, scorer, users, self._allowed, snapshot.names, baseline)

        batch = pipeline.Batch(
            snapshot.users.ids_of(users),
            ranking(model.name, scorer, model.baseline),
            barred=self._turned_down,
            tags_of=lambda item_ids: self._tags,
        )
        name = str(request.fallback)
        fallback = ranking(name, self._fallback, name) if self._fallback else None
        new_items = OneAtATime(NEW, lambda position, n: self._new_items(users[position], n), NEW)
        pages = pipeline.run(request.completed(batch, fallback, new_items), request.options)
        return zip(users.tolist(), enumerate(pages), strict=True)

    def _new_items(self, user: int, n: int) -> list[Entry]:
        if self._rank_new is None:
            return []
        own = self.snapshot.data.of_user(user)
        keys = self.snapshot.items.keys[own.items]
        return self._rank_new([*zip(keys, own.values, own.stamps, strict=True)], n)
