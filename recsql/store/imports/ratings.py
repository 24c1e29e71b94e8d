"""Writes the ratings of an import, and keeps the item pairs current."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, select

from recsql.core.ratings import Mask
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.resources import sql
from recsql.rows import ImportSummary
from recsql.store.base import bulk, keys
from recsql.store.base.schema import item_keys, totals, user_keys
from recsql.store.imports.first_ratings import write_first_ratings
from recsql.store.imports.steps import (
    finish,
    id_bytes,
    keys_of,
    prepare,
    user_item_codes,
)
from recsql.store.log import trend
from recsql.store.log.events import EventTable
from recsql.store.ratings import packing
from recsql.store.writes import batch
from recsql.store.writes.totals import EventTotals

if TYPE_CHECKING:
    from recsql.readers import RatingsRead

RATING_BYTES = 70  # on disk, besides the ids


@dataclass
class RatingImporter:
    _connection: Connection

    def add(
        self,
        read: RatingsRead,
        replace: bool,
        max_pairs: int | None,
        progress: Progress,
        lacking: Sequence[Mapping[str, object]] = (),
    ) -> ImportSummary:
        """Add the ratings, or with `replace` make them the only ones.

        The ratings in `lacking`, which comes from `SyncedRatings.replace`, are removed.
        """
        connection, log, notes = self._connection, EventTable(self._connection), []
        prepare(
            connection,
            len(read.values) * (RATING_BYTES + id_bytes(read.user_ids, read.item_ids)),
            max_pairs,
        )
        before = connection.execute(select(totals)).one()
        low, high = read.values.min(initial=np.inf), read.values.max(initial=-np.inf)
        if replace or not before.ratings:
            EventTotals(connection).stop()
        elif log.are_totalled() and (read.values != 1).any():
            raise InputError(
                "The stored ratings are totals of events, and these are stars. Nothing was "
                f"imported. Use another {option('path')}, or {option('replace', True)} to learn "
                f"from these instead, or {option('events', True)} to count each row as an event."
            )
        elif low < before.lowest or high > before.highest:
            # Stars out of ten among stars out of five would skew every score with no error.
            notes.append(
                f"These ratings run from {low:g} to {high:g}, beyond all those stored before. "
                "If they are on another scale, convert them and import them again."
            )
        progress("Writing ratings", 0, 0)
        users, items = keys_of(connection, read)
        if before.ratings:
            changes = batch.Batch(connection)
            bulk.insert(
                connection,
                batch.incoming,
                user_key=users,
                item_key=items,
                rating=read.values,
                rated_at=read.times,
            )
            changes.compare(replace)
            if lacking and not replace:
                connection.exec_driver_sql(sql("batch/remove_unsynced_rating"), [*lacking])
            writes = len(users) + len(lacking) + replace * before.ratings
            with trend.writing_ratings(connection, writes):
                outcomes = changes.write(progress, new_limit=max_pairs is not None)
        else:
            with trend.writing_first_ratings(connection, users, read.times):
                outcomes = write_first_ratings(
                    self._connection, users, items, read.values, read.times, progress
                )
        return finish(connection, outcomes, notes)

    def are_stored(self, read: RatingsRead) -> Mask:
        """Which of these ratings the file has already, with the same value and time."""
        users = keys.look_up(self._connection, user_keys, read.user_ids)
        items = keys.look_up(self._connection, item_keys, read.item_ids)
        *stored, values, times = packing.all_ratings(self._connection)
        wanted = user_item_codes(np.array(users)[read.users], np.array(items)[read.items])
        _, rows, found = np.intersect1d(wanted, user_item_codes(*stored), return_indices=True)
        same_time = (read.times[rows] == times[found]) | np.isnan(read.times[rows])
        same = np.zeros(len(wanted), bool)
        same[rows] = (read.values[rows] == values[found]) & same_time
        return same
