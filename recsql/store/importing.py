"""Writes the ratings that a reader has read."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, select

from recsql.core.size import Size
from recsql.core.times import in_seconds
from recsql.progress import Progress
from recsql.resources import sql
from recsql.rows import ImportSummary
from recsql.selfjoin import Triples
from recsql.store import batch, bulk, definitions, derived, keys
from recsql.store.pairs import PairTable
from recsql.store.schema import item_keys, keyed_ratings, totals, user_keys

if TYPE_CHECKING:
    from recsql.readers import RatingsRead

RATING_BYTES = 50  # besides its ids


@dataclass
class Importer:
    _connection: Connection

    def add(
        self, read: RatingsRead, replace: bool, max_pairs: int | None, progress: Progress
    ) -> ImportSummary:
        """Add the ratings, or with `replace` make them the only ones. The pairs stay current."""
        connection, pairs = self._connection, PairTable(self._connection)
        id_bytes = sum(sum(map(len, ids)) / len(ids) for ids in (read.user_ids, read.item_ids))
        bulk.require_space(connection, int(len(read.values) * (RATING_BYTES + id_bytes)))
        pairs.set_limit(max_pairs)
        before, notes = connection.execute(select(totals)).one(), [*read.notes]

        users = np.array(keys.assign(connection, user_keys, read.user_ids), np.int32)[read.users]
        items = np.array(keys.assign(connection, item_keys, read.item_ids), np.int32)[read.items]
        rows = {
            "user_key": users,
            "item_key": items,
            "rating": read.values,
            "rated_at": in_seconds(read.times),
        }
        progress("Writing ratings", 0, 0)

        if not before.ratings:
            # The ratings to come are all known, so the self-join can run while they are written.
            counts = np.bincount(read.users)
            size = Size(len(read.values), len(read.item_ids), int(counts @ counts))
            with pairs.joining(size, ratings=Triples(users, items, read.values)) as join:
                with (
                    definitions.suspended(connection, *derived.PAIR_TRIGGERS),
                    derived.without_triggers(connection, size.ratings),
                ):
                    bulk.insert(connection, keyed_ratings, **rows)
                    connection.exec_driver_sql(sql("batch/fill_ratings"))
                pairs.store(join, progress)
            fates = Counter(added=size.ratings)
        else:
            changes = batch.Batch(connection)
            bulk.insert(connection, batch.incoming, **rows)
            changes.judge(replace)
            fates = changes.write(progress, new_limit=max_pairs is not None)
            low, high = read.values.min(), read.values.max()
            if not replace and (low < before.lowest or high > before.highest):
                # Stars out of ten among stars out of five would skew every score with no error.
                notes.append(
                    f"These ratings run from {low:g} to {high:g}, beyond all those stored before. "
                    "If they are on another scale, convert them and import them again."
                )

        return ImportSummary(
            added=fates["added"],
            changed=fates["changed"],
            unchanged=fates["unchanged"] + fates["retimed"],
            older=fates["older"],
            removed=fates["removed"],
            repeated=read.repeated,
            skipped=read.skipped,
            notes=notes,
        )
