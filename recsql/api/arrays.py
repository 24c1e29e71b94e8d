"""Lists and predictions by the array scorers, for where SQL would be asked too often."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, repeat
from math import isnan
from operator import attrgetter

import numpy as np
from sqlalchemy import Connection

from recsql.api.lists import filled
from recsql.core.ratings import Indices, Mask, Ratings
from recsql.core.scoring import Scorer
from recsql.core.shapes import Similarities
from recsql.progress import Progress
from recsql.rows import Recommendation
from recsql.store import catalogue, load_model, matrix, models, scores
from recsql.store.matrix import Numbering
from recsql.store.scores import Entry, Filter, Request

BLOCK_ROWS = 100_000  # of lists, held in memory at once


class WarmModel:
    """Item weights in memory. Each request still reads the user's ratings as they are now."""

    def __init__(self, connection: Connection, header: models.Header) -> None:
        self.header = header
        self.items = matrix.numbering(connection, "item", spare=True)
        self.model = load_model.item_weights(connection, header.key, self.items)

    def top(self, request: Request, n: int, wanted: Filter) -> list[Entry]:
        rated = request.rated()
        # Items newer than the model all take the spare last number, which has no weights.
        items = self.items.of_keys(np.fromiter(rated, int)) % len(self.items)
        order = np.argsort(items)
        values = np.fromiter(rated.values(), float)[order]
        one = Ratings(np.zeros(len(items), np.int32), items[order], values, 1, len(self.items))
        found = Scorer(self.model, one).lists([0], n, _allowed(self.items, wanted))
        ids = [self.items.ids[item] for item in found.items.tolist()]
        titles = catalogue.titles(request.connection, ids)
        return [
            *map(Entry, ids, found.scores.tolist(), found.support.tolist(), map(titles.get, ids))
        ]


class Everyone:
    """All the ratings, and the models that serve each user, as they were in one transaction."""

    def __init__(self, connection: Connection, model: str | None) -> None:
        chosen = models.find(connection, model)
        self.data = data = matrix.snapshot(connection)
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
        allowed, count = _allowed(self.data.items, wanted), len(self.data.users)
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
            ids = _ids(self.data.items, lists.items)
            rows = map(
                Recommendation,
                _ids(self.data.users, lists.users),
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
        return _ids(self.data.items, ratings.items[ratings.starts[user] : ratings.starts[user + 1]])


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


def _ids(numbering: Numbering, numbers: Indices) -> list[str]:
    return [numbering.ids[number] for number in numbers.tolist()]


def _allowed(items: Numbering, wanted: Filter) -> Mask | None:
    def numbers(ids: Iterable[str]) -> list[int]:
        return [items.of_id[id_] for id_ in ids if id_ in items.of_id]

    if wanted.only is None and not wanted.exclude:
        return None
    allowed = np.full(len(items), wanted.only is None)
    allowed[numbers(wanted.only or ())] = True
    allowed[numbers(wanted.exclude)] = False
    return allowed
