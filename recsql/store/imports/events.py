"""Writes the changes that an import makes to the log."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, select

from recsql.core.event_arrays import EventArrays
from recsql.core.limits import LARGEST_RATING
from recsql.core.ratings import Ratings
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.rows import ImportSummary
from recsql.store.base import keys
from recsql.store.base.schema import item_keys, totals, user_keys
from recsql.store.imports.first_ratings import write_first_ratings
from recsql.store.imports.steps import (
    assign_keys,
    finish,
    id_bytes,
    prepare,
)
from recsql.store.log import trend
from recsql.store.log.event_rows import EventRows
from recsql.store.log.events import EventTable
from recsql.store.writes.totals import EventTotals

if TYPE_CHECKING:
    from recsql.readers import LogRead

EVENT_BYTES = 60  # on disk, besides the ids


@dataclass
class EventImporter:
    _connection: Connection

    def write(
        self, inserted: EventArrays, deleted: EventArrays, max_pairs: int | None, progress: Progress
    ) -> ImportSummary:
        """Write the events, and update their totals or postpone that to `finish_totals`.

        Call it within `EventTotals.deferred`.
        """
        connection = self._connection
        log, rows = EventTable(connection), EventRows(connection)
        user_ids, item_ids = inserted.distinct("user_id"), inserted.distinct("item_id")
        prepare(
            connection, len(inserted) * (EVENT_BYTES + 2 * id_bytes(user_ids, item_ids)), max_pairs
        )
        progress("Writing events", 0, 0)
        is_first = not connection.scalar(select(totals.c.ratings)) and log.is_empty()
        keys.assign(connection, item_keys, item_ids)
        with trend.suspended(connection) as changed:
            changed.add_times(np.append(inserted["acted_at"], deleted["acted_at"]))
            rows.write(inserted, deleted)
            if is_first:
                return finish(connection, self._total_first(inserted, progress), [])
        rows.mark_stale(inserted, deleted)
        EventTotals(connection).postpone_if_many()
        outcomes = EventTotals(connection).update(progress, new_limit=max_pairs is not None)
        return finish(connection, outcomes, [])

    def totals(self, read: LogRead) -> Ratings:
        """The totals of this log alone, under the reader's numbers. Nothing is stored."""
        rows = EventRows(self._connection)
        rows.require_weights(read)
        log, _ = rows.as_log(read.as_arrays())
        return log.totals(len(read.users.texts), len(read.items.texts))

    def _total_first(self, events: EventArrays, progress: Progress) -> Counter[str]:
        """A file's first totals are summed in memory, which is far quicker than in SQL."""
        rows, user_ids, item_ids = (
            EventRows(self._connection),
            events.vocabularies["user_id"].texts,
            events.vocabularies["item_id"].texts,
        )
        log, negative = rows.as_log(events)
        rows.mark_stale(negative)  # for `turned_down`
        found = log.totals(len(user_ids), len(item_ids))
        if np.abs(found.values).max(initial=0) > LARGEST_RATING:
            raise InputError("A total is over 1e100. Nothing was imported. Check the amounts.")
        rated, places = np.unique(found.users, return_inverse=True)
        users = assign_keys(self._connection, user_keys, [user_ids[user] for user in rated])[places]
        items = np.array(keys.look_up(self._connection, item_keys, item_ids), np.int32)[found.items]
        return write_first_ratings(
            self._connection, users, items, found.values, found.stamps, progress
        )
