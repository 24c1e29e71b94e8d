"""A model kept in memory, for a program that asks for list after list."""

import numpy as np
from sqlalchemy import Connection

from recsql.core.ratings import Ratings
from recsql.core.scoring import Scorer
from recsql.store import catalogue, load_model, matrix, models
from recsql.store.scores import Entry, Filter, Request


class WarmModel:
    """What a model knows of items. Each request still reads the user from the file."""

    def __init__(self, connection: Connection, header: models.Header) -> None:
        self.header = header
        self.items = matrix.numbering(connection, "item", spare=True)
        self.model = load_model.load(connection, header.key, None, self.items)

    def top(self, request: Request, n: int, wanted: Filter) -> list[Entry]:
        rated = request.rated()
        # Items newer than the model all take the spare last number, which has no score.
        items = self.items.of_keys(np.fromiter(rated, int)) % len(self.items)
        order = np.argsort(items)
        values = np.fromiter(rated.values(), float)[order]
        one = Ratings(np.zeros(len(items), np.int32), items[order], values, 1, len(self.items))
        model = load_model.for_user(
            request.connection, self.header.key, self.model, request.user_key
        )
        found = Scorer(model, one).lists([0], n, self.items.allowed(wanted))
        ids = self.items.ids_of(found.items)
        titles = catalogue.titles(request.connection, ids)
        return [
            *map(Entry, ids, found.scores.tolist(), found.support.tolist(), map(titles.get, ids))
        ]
