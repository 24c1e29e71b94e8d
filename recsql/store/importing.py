"""Writes the ratings, or the log, that a reader has read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import replace as replaced
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Connection, Table, select

from recsql.core.limits import LARGEST_RATING
from recsql.core.log import Log
from recsql.core.ratings import Floats, Indices, Ratings
from recsql.core.size import Size
from recsql.core.times import in_seconds
from recsql.errors import InputError
from recsql.progress import Progress
from recsql.remedies import option
from recsql.resources import sql
from recsql.rows import ImportSummary
from recsql.selfjoin import Triples
from recsql.store import (
    batch,
    bulk,
    catalogue,
    definitions,
    derived,
    importing_log,
    keys,
    packing,
    trend,
)
from recsql.store.events import EventTable
from recsql.store.pairs import PairTable
from recsql.store.schema import item_keys, keyed_ratings, totals, user_keys

if TYPE_CHECKING:
    from recsql.readers import LogRead, RatingsRead

RATING_BYTES, EVENT_BYTES = 70, 60  # besides the ids


@dataclass
class Importer:
    """Either kind of import leaves the pairs current."""

    _connection: Connection

    def add_ratings(
        self, read: RatingsRead, replace: bool, max_pairs: int | None, progress: Progress
    ) -> ImportSummary:
        """Add the ratings, or with `replace` make them the only ones."""
        connection, log, notes = self._connection, EventTable(self._connection), [*read.notes]
        self._prepare(
            len(read.values) * (RATING_BYTES + _id_bytes(read.user_ids, read.item_ids)), max_pairs
        )
        before = connection.execute(select(totals)).one()
        low, high = read.values.min(), read.values.max()
        if replace or not before.ratings:
            log.stop_totalling()
        elif log.are_totalled() and not low == high == 1:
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
        times = in_seconds(read.times)
        users = self._keys(user_keys, read.user_ids)[read.users]
        items = self._keys(item_keys, read.item_ids)[read.items]
        if before.ratings:
            changes = batch.Batch(connection)
            bulk.insert(
                connection,
                batch.incoming,
                user_key=users,
                item_key=items,
                rating=read.values,
                rated_at=times,
            )
            changes.judge(replace)
            with trend.writing_ratings(connection, len(users) + replace * before.ratings):
                fates = changes.write(progress, new_limit=max_pairs is not None)
        else:
            with trend.writing_ratings(connection, len(users)):
                fates = self._write_first(users, items, read.values, times, progress)
        return _summary(fates, repeated=read.repeated, skipped=read.skipped, notes=notes)

    def add_log(
        self,
        read: LogRead,
        weights: Mapping[str, float],
        replace: bool,
        max_pairs: int | None,
        progress: Progress,
    ) -> ImportSummary:
        """Add the events that are new, or with `replace` make them the only ones; total them."""
        connection, log, notes = self._connection, EventTable(self._connection), [*read.notes]
        id_bytes = 2 * _id_bytes(read.users.texts, read.items.texts)
        self._prepare(len(read.times) * (EVENT_BYTES + id_bytes), max_pairs)
        progress("Writing events", 0, 0)
        read = replaced(read, times=in_seconds(read.times))
        with log.held(), trend.suspended(connection) as changed:
            log.set_weights(weights)
            amounts, weighed = importing_log.weighed(connection, read)
            log.start_totalling()
            if replace:
                log.empty()
                changed.add_all()
            first = not connection.scalar(select(totals.c.ratings)) and log.is_empty()
            items = self._keys(item_keys, read.items.texts)
            new = importing_log.add_events(connection, read, amounts, stale=not first)
            changed.add_times(read.times[new])
            if first:
                fates = self._total_first(read, weighed.select(new), items, progress)
            else:
                fates = log.retotal(progress, new_limit=max_pairs is not None)
        if not log.are_totalled():
            notes.append(
                "The stored ratings are stars, so these events were logged and not added to them. "
                f"To learn from the events instead, pass {option('replace', True)}."
            )
        return _summary(
            fates,
            repeated=0,
            skipped=read.skipped,
            notes=notes,
            events=int(new.sum()),
            guest_events=int(np.count_nonzero(read.users.codes[new] < 0)),
            known_events=int((~new).sum()),
            titles=catalogue.add_missing_titles(connection, read.titles),
        )

    def _prepare(self, size: float, max_pairs: int | None) -> None:
        bulk.require_space(self._connection, int(size))
        PairTable(self._connection).set_limit(max_pairs)

    def _keys(self, table: Table, ids: list[str]) -> Indices:
        return np.array(keys.assign(self._connection, table, ids), np.int32)

    def totals(self, read: LogRead) -> Ratings:
        """What a log would add up to by itself, under the reader's numbers. Nothing is stored."""
        return _totals(read, importing_log.weighed(self._connection, read)[1])

    def _total_first(
        self, read: LogRead, log: Log, items: Indices, progress: Progress
    ) -> Counter[str]:
        found = _totals(read, log)
        if np.abs(found.values).max(initial=0) > LARGEST_RATING:
            raise InputError("A total is over 1e100. Nothing was imported. Check the amounts.")
        rated, places = np.unique(found.users, return_inverse=True)
        users = self._keys(user_keys, [read.users.texts[user] for user in rated])[places]
        return self._write_first(users, items[found.items], found.values, found.stamps, progress)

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
        with pairs.joining(size, ratings=Triples(users, items, values)) as join:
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
                connection.exec_driver_sql(sql("batch/fill_ratings"))
            packing.pack_ratings(connection, (users, items, values, times))
            pairs.store(join, progress)
        return Counter(added=size.ratings)


def _totals(read: LogRead, log: Log) -> Ratings:
    return log.select(log.items >= 0).totals(len(read.users.texts), len(read.items.texts))


def _id_bytes(*columns: list[str]) -> float:
    return sum(sum(map(len, ids)) / max(len(ids), 1) for ids in columns)


def _summary(fates: Counter[str], **rest: Any) -> ImportSummary:
    return ImportSummary(
        added=fates["added"],
        changed=fates["changed"],
        unchanged=fates["unchanged"] + fates["retimed"],
        older=fates["older"],
        removed=fates["removed"],
        **rest,
    )
