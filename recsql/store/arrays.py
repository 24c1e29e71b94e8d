"""Ratings and models as arrays, for training and for scoring in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Indices
from recsql.core.shapes import Member, Model
from recsql.resources import sql
from recsql.selfjoin import Triples
from recsql.store import bulk, catalogue, load_log, load_model, save_model
from recsql.store.numbering import Numbering, Snapshot
from recsql.store.schema import item_keys, keyed_ratings, state, totals, user_keys

BLOCK_RATINGS = 500_000  # fetched at once
NO_TIME = -(2**62)


@dataclass
class Arrays:
    _connection: Connection

    def snapshot(self, timed: bool = True) -> Snapshot:
        """The whole dataset. A caller that reads no time may leave out the times and the log."""
        connection = self._connection
        users, items = Numbering.of(connection, user_keys), self.items()
        log, users = load_log.load(connection, users, items) if timed else (Log.empty(), users)
        users_of, items_of, values, *times = self._columns(timed)
        rows, columns = users.of_keys(users_of), items.of_keys(items_of)
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        data = Dataset(
            rows[order],
            columns[order],
            values[order],
            len(users),
            len(items),
            times[0][order] if timed else None,
            user_ids=users.ids,
            item_ids=items.ids,
            log=log,
            totalled=bool(connection.scalar(select(state.c.totalled))),
            titles=catalogue.titles_of(connection),
            item_tags=self.item_tags(items),
        )
        changes = select(state.c.changes, state.c.catalogue_changes + state.c.log_changes)
        return Snapshot(data, users, items, *connection.execute(changes).one())

    def items(self) -> Numbering:
        return Numbering.of(self._connection, item_keys)

    def item_tags(self, items: Numbering) -> Indices:
        """Rows of an item's number and a tag's, in order."""
        result = self._connection.exec_driver_sql(sql("queries/numbered_tags"))
        tagged, tags = bulk.columns_of(result, "ii")
        rows = np.column_stack([items.of_keys(tagged), tags])
        return rows[np.lexsort(rows.T[::-1])]

    def triples(self) -> Triples:
        """The ratings under their keys."""
        return Triples(*self._columns(timed=False))

    def save_model(
        self,
        model: Model,
        trained_on: Snapshot,
        name: str,
        spec: str,
        seed: int,
        members: list[str],
    ) -> None:
        """In place of any other of its name. `members` names those of a blend."""
        save_model.save(self._connection, model, trained_on, name, spec, seed, members)

    def load_model(
        self,
        key: int,
        users: Numbering | None,
        items: Numbering,
        built_in: Callable[[str], Member],
    ) -> Model:
        """A stored model over these users and items. With no `users`, it has one, who is untrained.

        `built_in` makes a built-in model, given its name, since the file holds none as such.
        """
        users = Numbering.of_one(0) if users is None else users
        return load_model.load(self._connection, key, users, items, built_in)

    def for_user(self, key: int, model: Model, user_key: int) -> Model:
        """A model that was loaded with no users, with what it has learned about this one."""
        return load_model.for_user(self._connection, key, model, user_key)

    def _columns(self, timed: bool) -> list[NDArray[Any]]:
        last = self._connection.scalar(select(func.max(user_keys.c.user_key))) or 0
        count = self._connection.execute(select(totals.c.ratings)).scalar_one()
        step = 1 + int(last / (1 + count / BLOCK_RATINGS))
        blocks = [self._block(low, low + step - 1, timed) for low in range(0, last + 1, step)]
        return [*map(np.concatenate, zip(*blocks, strict=True))]

    def _block(self, first: int, last: int, timed: bool) -> Sequence[NDArray[Any]]:
        # Each value fetched costs a Python object, so whole numbers come as text: twice as fast.
        asked = {"first": first, "last": last, "timed": timed, "no_time": NO_TIME}
        texts = self._connection.exec_driver_sql(sql("queries/packed_ratings"), asked).one()
        keys, quarters, times = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
        width = 3 + timed
        if len(quarters) < len(keys) or len(times) < len(keys) * timed:
            query = select(*keyed_ratings.c[:width]).where(
                keyed_ratings.c.user_key.between(first, last)
            )
            return bulk.columns_of(self._connection.execute(query), "iidd"[:width])
        users, items = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
        return (users, items, quarters / 4, np.where(times == NO_TIME, np.nan, times))[:width]
