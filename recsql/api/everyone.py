"""Lists and predictions for many users at once, by the array scorers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, repeat
from math import isnan
from operator import attrgetter

import numpy as np
from sqlalchemy import Connection

from recsql.api.lists import filled
from recsql.core.parallel import compiler_starting
from recsql.core.ratings import Indices, Mask
from recsql.core.shapes import Similarities
from recsql.progress import Progress
from recsql.rows import Recommendation
from recsql.store import catalogue, load_model, matrix, models, scores
from recsql.store.scores import Entry, Filter

BLOCK_ROWS = 100_000  # of lists, held in memory at once


class Everyone:
    """All the ratings, and the models that serve each user, as they were in one transaction."""

    def __init__(self, connection: Connection, model: str | None) -> None:
        chosen = models.find(connection, model)
        with compiler_starting():
            self.data = data = matrix.snapshot(connection)
        from recsql.core.scoring import Scorer

        served = models.served(connection) if model is None else {}
        self.serving = np.array([served.get(id_, chosen.name) for id_ in data.users.ids], object)
        headers = {name: models.find(connection, name) for name in set(self.serving)}

        @cache
        def similarities() -> Similarities:
            from recsql.algorithms.distance import Distance

            return Distance().fit(data.ratings)  # sooner than the stored pairs can be fetched

        self.scorers = {
            name: Scorer(
                load_model.load(connection, header.key, data.users, data.items, similarities),
                data.ratings,
            )
            for name, header in headers.items()
        }

    def lists(
        self,
        n: int,
        wanted: Filter,
        titles: Mapping[str, str],
        popular: Sequence[Entry] | None,
        progress: Progress,
    ) -> Iterator[Recommendation]:
        """Every user's list, in id order. `popular`, if given, fills short ones."""
        allowed, count = self.data.items.allowed(wanted), len(self.data.users)
        step = max(BLOCK_ROWS // min(n, len(self.data.items) + 1), 1)
        for start in range(0, count, step):
            users = np.arange(start, min(start + step, count), dtype=np.int32)
            found = self._block(users, n, allowed, titles)
            for user in users.tolist():
                user_id = self.data.users.ids[user]
                rows = found.get(user_id, [])
                if popular is not None and len(rows) < n:
                    rows = filled(user_id, rows, n, popular, self._rated(user), wanted.allows)
                yield from rows
            progress("Listing", int(users[-1]) + 1, count)

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[float | None]:
        users = np.array([self.data.users.of_id[user] for user, _ in pairs], np.int32)
        items = np.array([self.data.items.of_id.get(item, -1) for _, item in pairs], np.int32)
        found = np.full(len(pairs), np.nan)
        for name, scorer in self.scorers.items():
            mine = (self.serving[users] == name) & (items >= 0)
            found[mine] = scorer.as_ratings(users[mine], scorer.pairs(users[mine], items[mine]))
        return [None if isnan(score) else score for score in found.tolist()]

    def _block(
        self, users: Indices, n: int, allowed: Mask | None, titles: Mapping[str, str]
    ) -> dict[str | None, list[Recommendation]]:
        found: dict[str | None, list[Recommendation]] = {}
        for name, scorer in self.scorers.items():
            lists = scorer.lists(users[self.serving[users] == name], n, allowed)
            ids = self.data.items.ids_of(lists.items)
            rows = map(
                Recommendation,
                self.data.users.ids_of(lists.users),
                lists.ranks.tolist(),
                ids,
                lists.scores.tolist(),
                map(titles.get, ids),
                repeat(name),
                lists.support.tolist(),
            )
            found |= {user: [*own] for user, own in groupby(rows, attrgetter("user_id"))}
        return found

    def _rated(self, user: int) -> list[str]:
        ratings = self.data.ratings
        return self.data.items.ids_of(
            ratings.items[ratings.starts[user] : ratings.starts[user + 1]]
        )


def all_lists(
    connection: Connection,
    model: str | None,
    n: int,
    wanted: Filter,
    fallback: bool,
    progress: Progress,
) -> Iterator[Recommendation]:
    """Reads all that it needs at once, so that no transaction stays open while the lists stream."""
    popular = None
    if fallback:
        popular = [entry for entry in scores.popular(connection) if wanted.allows(entry.item_id)]
    titles = catalogue.titles(connection)
    return Everyone(connection, model).lists(n, wanted, titles, popular, progress)
