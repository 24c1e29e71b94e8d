"""Remembers which ratings each `import --sync` source had, to remove those that it later lacks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, select

from recsql.store.base import bulk, keys
from recsql.store.base.schema import synced_ratings
from recsql.store.imports.steps import (
    keys_of,
    user_item_codes,
)

if TYPE_CHECKING:
    from recsql.readers import RatingsRead


@dataclass
class SyncedRatings:
    _connection: Connection

    def sources(self) -> list[str]:
        """The names under which ratings have been synced."""
        return [*self._connection.scalars(select(synced_ratings.c.source).distinct())]

    def replace(self, read: RatingsRead, source: str) -> tuple[list[dict[str, object]], int]:
        """Make these the source's ratings. Returns those it now lacks, and how many it had."""
        connection, own = self._connection, synced_ratings.c.source == source
        had = select(*synced_ratings.c["user_key", "item_key", "rating"]).where(own)
        old_users, old_items, values = bulk.columns_of(map(tuple, connection.execute(had)), "iid")
        users, items = keys_of(connection, read)
        connection.execute(synced_ratings.delete().where(own))
        others = keys.as_json(self.sources())
        names = np.full(len(users), source, object)
        bulk.insert(
            connection,
            synced_ratings,
            source=names,
            user_key=users,
            item_key=items,
            rating=read.values,
        )
        lost = ~np.isin(user_item_codes(old_users, old_items), user_item_codes(users, items))
        rows = zip(
            *(column[lost].tolist() for column in (old_users, old_items, values)), strict=True
        )
        return [
            {"user_key": user, "item_key": item, "rating": rating, "other_sources": others}
            for user, item, rating in rows
        ], len(values)
