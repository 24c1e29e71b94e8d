"""Writes the ratings, or the log, that a reader has read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, Table, select

from recsql.core.event_arrays import EventArrays
from recsql.core.limits import LARGEST_RATING
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings
from recsql.core.size import Size
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.resources import sql
from recsql.rows import ImportSummary
from recsql.selfjoin import Triples
from recsql.store.base import bulk, definitions, keys
from recsql.store.base.schema import item_keys, keyed_ratings, synced_ratings, totals, user_keys
from recsql.store.log import trend
from recsql.store.log.event_rows import EventRows
from recsql.store.log.events import EventTable
from recsql.store.pairs.pair_table import PairTable
from recsql.store.ratings import derived, packing
from recsql.store.writes import batch

if TYPE_CHECKING:
    from recsql.readers import LogRead, RatingsRead

RATING_BYTES, EVENT_BYTES = 70, 60  # besides the ids


@dataclass
class Importer:
    """Either kind of import leaves the pairs current."""

    _connection: Connection

    def add_ratings(
        self,
        read: RatingsRead,
        replace: bool,
        max_pairs: int | None,
        progress: Progress,
        lacking: Sequence[Mapping[str, object]] = (),
    ) -> ImportSummary:
        """Add the ratings, or with `replace` make them the only ones.

        `lacking` is from `sync_ratings`, and those ratings are removed.
        """
        connection, log, notes = self._connection, EventTable(self._connection), []
        self._prepare(
            len(read.values) * (RATING_BYTES + _id_bytes(read.user_ids, read.item_ids)), max_pairs
        )
        before = connection.execute(select(totals)).one()
        low, high = read.values.min(initial=np.inf), read.values.max(initial=-np.inf)
        if replace or not before.ratings:
            log.stop_totalling()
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
        users, items = self._keys_of(read)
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
            changes.judge(replace)
            if lacking and not replace:
                connection.exec_driver_sql(sql("log/remove_unsynced_rating"), [*lacking])
            writes = len(users) + len(lacking) + replace * before.ratings
            with trend.writing_ratings(connection, writes):
                fates = changes.write(progress, new_limit=max_pairs is not None)
        else:
            with trend.writing_first_ratings(connection, users, read.times):
                fates = self._write_first(users, items, read.values, read.times, progress)
        return _summary(fates, notes)

    def are_stored(self, read: RatingsRead) -> Mask:
        """Which of these ratings the file has already, with the same value and time."""
        users = keys.look_up(self._connection, user_keys, read.user_ids)
        items = keys.look_up(self._connection, item_keys, read.item_ids)
        *stored, values, times = packing.all_ratings(self._connection)
        wanted = _packed(np.array(users)[read.users], np.array(items)[read.items])
        _, rows, found = np.intersect1d(wanted, _packed(*stored), return_indices=True)
        same_time = (read.times[rows] == times[found]) | np.isnan(read.times[rows])
        same = np.zeros(len(wanted), bool)
        same[rows] = (read.values[rows] == values[found]) & same_time
        return same

    def synced_sources(self) -> list[str]:
        """The names under which ratings have been synced."""
        return [*self._connection.scalars(select(synced_ratings.c.source).distinct())]

    def sync_ratings(self, read: RatingsRead, source: str) -> tuple[list[dict[str, object]], int]:
        """Remember these as a source's ratings. Returns those it has lost, and how many it had."""
        connection, own = self._connection, synced_ratings.c.source == source
        had = select(*synced_ratings.c["user_key", "item_key", "rating"]).where(own)
        old_users, old_items, values = bulk.columns_of(map(tuple, connection.execute(had)), "iid")
        users, items = self._keys_of(read)
        connection.execute(synced_ratings.delete().where(own))
        others = keys.as_json(self.synced_sources())
        names = np.full(len(users), source, object)
        bulk.insert(
            connection,
            synced_ratings,
            source=names,
            user_key=users,
            item_key=items,
            rating=read.values,
        )
        lost = ~np.isin(_packed(old_users, old_items), _packed(users, items))
        rows = zip(
            *(column[lost].tolist() for column in (old_users, old_items, values)), strict=True
        )
        return [
            {"user_key": user, "item_key": item, "rating": rating, "other_sources": others}
            for user, item, rating in rows
        ], len(values)

    def change_log(
        self, inserted: EventArrays, deleted: EventArrays, max_pairs: int | None, progress: Progress
    ) -> ImportSummary:
        """While the log is `held`: write the changes, and total them or leave them pending."""
        connection = self._connection
        log, rows = EventTable(connection), EventRows(connection)
        user_ids, item_ids = inserted.distinct("user_id"), inserted.distinct("item_id")
        self._prepare(len(inserted) * (EVENT_BYTES + 2 * _id_bytes(user_ids, item_ids)), max_pairs)
        progress("Writing events", 0, 0)
        is_first = not connection.scalar(select(totals.c.ratings)) and log.is_empty()
        keys.assign(connection, item_keys, item_ids)
        with trend.suspended(connection) as changed:
            changed.add_times(np.append(inserted["acted_at"], deleted["acted_at"]))
            rows.write(inserted, deleted)
            if is_first:
                return _summary(self._total_first(inserted, progress), [])
        rows.mark_stale(inserted, deleted)
        log.postpone_if_many()
        return _summary(log.retotal(progress, new_limit=max_pairs is not None), [])

    def _prepare(self, size: float, max_pairs: int | None) -> None:
        bulk.require_space(self._connection, int(size))
        PairTable(self._connection).set_limit(max_pairs)

    def _keys(self, table: Table, ids: list[str]) -> Indices:
        return np.array(keys.assign(self._connection, table, ids), np.int32)

    def _keys_of(self, read: RatingsRead) -> tuple[Indices, Indices]:
        """The keys of each rating's user and item."""
        users, items = self._keys(user_keys, read.user_ids), self._keys(item_keys, read.item_ids)
        return users[read.users], items[read.items]

    def totals(self, read: LogRead) -> Ratings:
        """What a log would add up to by itself, under the reader's numbers. Nothing is stored."""
        rows = EventRows(self._connection)
        rows.require_weights(read)
        log, _ = rows.as_log(read.as_arrays())
        return log.totals(len(read.users.texts), len(read.items.texts))

    def _total_first(self, events: EventArrays, progress: Progress) -> Counter[str]:
        """The first totals of a file are summed in memory, which is far quicker than in SQL."""
        rows, user_ids, item_ids = (
            EventRows(self._connection),
            events.vocabularies["user_id"].texts,
            events.vocabularies["item_id"].texts,
        )
        log, against = rows.as_log(events)
        rows.mark_stale(against)
        found = log.totals(len(user_ids), len(item_ids))
        if np.abs(found.values).max(initial=0) > LARGEST_RATING:
            raise InputError("A total is over 1e100. Nothing was imported. Check the amounts.")
        rated, places = np.unique(found.users, return_inverse=True)
        users = self._keys(user_keys, [user_ids[user] for user in rated])[places]
        items = np.array(keys.look_up(self._connection, item_keys, item_ids), np.int32)[found.items]
        return self._write_first(users, items, found.values, found.stamps, progress)

    def _write_first(
        self,
        users: Indices,
        items: Indices,
        values: Floats,
        times: Floats,
        progress: Progress,
    ) -> Counter[str]:
        """The ratings to come are all known, so the self-join can run while they are written."""
        connection = self._connection
        pairs, counts = PairTable(connection), np.bincount(users)
        size = Size(len(values), int(np.count_nonzero(np.bincount(items))), int(counts @ counts))
        with ExitStack() as joining:
            with (
                definitions.suspended(connection, *derived.PAIR_TRIGGERS),
                derived.without_triggers(connection, size.ratings),
            ):
                bulk.insert(
                    connection,
                    keyed_ratings,
                    user_key=users,
                    item_key=items,
                    rating=values,
                    rated_at=times,
                )
                # Started any sooner, the join would compete with that insert for Python's lock.
                started = pairs.joining(size, ratings=Triples(users, items, values))
                join = joining.enter_context(started)
                connection.exec_driver_sql(sql("batch/fill_ratings"))
            packing.pack_ratings(connection, (users, items, values, times))
            pairs.store(join, progress)
        return Counter(added=size.ratings)


def _packed(users: Indices, items: Indices) -> Offsets:
    return users.astype(np.int64) << 32 | items


def _id_bytes(*columns: list[str]) -> float:
    return sum(sum(map(len, ids)) / max(len(ids), 1) for ids in columns)


def _summary(fates: Counter[str], notes: list[str]) -> ImportSummary:
    return ImportSummary(
        added=fates["added"],
        changed=fates["changed"],
        unchanged=fates["unchanged"] + fates["retimed"],
        older=fates["older"],
        removed=fates["removed"],
        repeated=0,
        skipped=0,
        notes=notes,
    )
