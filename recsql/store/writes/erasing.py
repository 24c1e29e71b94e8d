"""Deletes a user, an item, one user's history with one item, or the old part of the log."""

import math
import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, func, literal, select

from recsql.errors import InputError, NotFoundError
from recsql.messages.progress import Progress
from recsql.messages.remedies import call, option
from recsql.store.base import definitions, schema
from recsql.store.base.schema import adjustments, events, keyed_ratings, pending_totals, ratings
from recsql.store.identity.erasures import Erasures
from recsql.store.identity.merges import Merges
from recsql.store.identity.sides import ITEMS, USERS, Side
from recsql.store.models.model_table import Models
from recsql.store.writes.batch import Batch, Removal, incoming
from recsql.store.writes.event_writer import EventWriter
from recsql.store.writes.totals import EventTotals

DAY = 86_400


@dataclass(frozen=True)
class Erased:
    ratings: int
    user_ids: list[str]  # the ids that must not remain anywhere in the file's bytes


@dataclass
class Eraser:
    _connection: Connection

    def erase(
        self, user_id: str | None, item_id: str | None, block: bool, progress: Progress
    ) -> Erased:
        """Remove what is stored about a user, an item, or with both ids that user-item pair."""
        connection = self._connection
        given = {USERS: user_id, ITEMS: item_id}
        names = {side: self._all_ids(side, id_) for side, id_ in given.items() if id_ is not None}
        ids = {side.id: found[0] for side, found in names.items()}
        keys = {side.key: side.key_of(connection, ids[side.id]) for side in names}
        until = math.inf if block else self._latest_time(ids, keys)
        with EventTotals(connection).deferred():
            with EventWriter(connection).changing_all_of(ids):
                rows = self._delete(events, ids) + self._delete(adjustments, ids)
            self._delete(pending_totals, ids)
            self._delete(schema.synced_ratings, keys)
            count = self._delete_ratings(ids, keys, progress)
        if len(names) == 1:
            ((side, (id_, *_)),) = names.items()
            rows += self._delete_own_rows(side, id_)
        if not (count or rows or block):
            raise _nothing_stored(user_id, item_id)
        Erasures(connection).remember(names.get(USERS, [None]), names.get(ITEMS, [None]), until)
        return Erased(count, [] if ITEMS in names else names[USERS])

    def undo(self, user_id: str | None, item_id: str | None) -> None:
        """Let later imports bring back what an erasure removed, and lift any block."""
        erasures, merges = Erasures(self._connection), Merges(self._connection)
        meant = user_id and merges.user(user_id), item_id and merges.item(item_id)
        if not sum(erasures.undo(*ids) for ids in {(user_id, item_id), meant}):
            raise NotFoundError(
                f"That was never forgotten. Give the same ids that {call('forget')} was given."
            )

    def prune(self, before: float, progress: Progress) -> int:
        """Delete the events and exposures from before a time. Returns how many events went."""
        if before > time.time():
            raise InputError(
                f"That is in the future, so it would empty the log. Give {option('before')} a "
                "date that has passed."
            )
        totals, exposures = EventTotals(self._connection), schema.exposures
        with totals.deferred():
            count = EventWriter(self._connection).delete_older(before)
            totals.update(progress)
        self._connection.execute(exposures.delete().where(exposures.c.exposed_at < before))
        Erasures(self._connection).remember_prune(before)
        return count

    def _all_ids(self, side: Side, id_: str) -> list[str]:
        """The current id, and then all that were merged into it."""
        merges = Merges(self._connection)
        meant = merges.current_id(side.merged, id_)
        return [meant, *merges.old_ids(side.merged, meant)]

    def _latest_time(self, ids: dict[str, str], keys: dict[str, int | None]) -> float:
        """The time up to which an erasure covers rows: now, or that of a later stored row.

        Now is the end of the last whole second, so that a write straight after it is accepted.

        Exports give local times with no zone, so their rows can be hours ahead of this clock.
        """
        now = time.time()

        def latest(column: ColumnElement[float], where: dict) -> float:
            query = select(func.max(column)).filter_by(**where).where(column < now + DAY)
            return self._connection.scalar(query) or 0

        stored = latest(events.c.acted_at, ids), latest(keyed_ratings.c.rated_at, keys)
        return max(math.nextafter(int(now), 0), *stored)

    def _delete(self, table: Table, where: dict) -> int:
        return self._connection.execute(table.delete().filter_by(**where)).rowcount

    def _delete_ratings(
        self, ids: dict[str, str], keys: dict[str, int | None], progress: Progress
    ) -> int:
        if None in keys.values():
            return 0
        if len(ids) == 2:
            return self._delete(ratings, ids)
        if user_key := keys.get("user_key"):
            self._delete(schema.user_weights, {"neighbor_key": user_key})
            # The triggers remove the rest of what the models know, along with the user's key.
            return Removal(self._connection, user_key).write(progress)["removed"]
        batch = Batch(self._connection)
        leaving = select(keyed_ratings, literal("removed")).filter_by(**keys)
        self._connection.execute(incoming.insert().from_select([*incoming.c], leaving))
        return batch.write(progress)["removed"]

    def _delete_own_rows(self, side: Side, id_: str) -> int:
        """Delete the id's key, and whatever else is stored under it besides ratings and events.

        Models keep what they learned under an item's key, but no list can name it any more.
        """
        tables = (*side.own_tables, side.keys)
        rows = sum(self._delete(table, {side.id: id_}) for table in tables)
        if side is ITEMS:
            Models(self._connection).revise()
            definitions.call(self._connection, "bump_catalogue_version")
        return rows + self._delete(side.merged, {"new_id": id_})


def _nothing_stored(user_id: str | None, item_id: str | None) -> NotFoundError:
    if user_id is not None and item_id is not None:
        return NotFoundError(f"User {user_id} has not rated item {item_id}. Nothing was changed.")
    what = f"user {user_id}" if item_id is None else f"item {item_id}"
    return NotFoundError(f"Nothing is stored about {what}. Check the id.")
