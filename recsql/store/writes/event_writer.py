"""Adds and deletes events, and chooses when to go around the triggers for speed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    func,
    select,
    true,
)

from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.rows import Event
from recsql.store.base import definitions, quick
from recsql.store.base.schema import (
    ROWID,
    events,
    state,
)
from recsql.store.log import trend
from recsql.store.log.stale import mark_stale
from recsql.store.writes.totals import EventTotals

MANY_EVENTS = 20  # from this many new events, one batch of totals is quicker than the triggers
TRIGGERED_EVENTS = 2_000  # for more changed events, recounting the trend is quicker than they are

_EVENTS = select(*events.c[Event._fields])
_BY_ID = _EVENTS.where(events.c.event_id == bindparam("wanted"))
_BY_ROWID = _EVENTS.where(bindparam("wanted") == ROWID)


@dataclass
class EventWriter:
    _connection: Connection

    def add(self, rows: Sequence[Event], progress: Progress) -> list[Event]:
        """Returns the events as they were stored. One with no time gets the current time."""
        if len(rows) < MANY_EVENTS:
            return [*map(self._add, rows)]
        totals = EventTotals(self._connection)
        with totals.deferred():
            stored = [*map(self._add, rows)]
            totals.update(progress)
        return stored

    def delete_older(self, before: float | None) -> int:
        """Delete the events from before a time, or all. Returns how many were deleted.

        Call it within `EventTotals.deferred`.
        """
        older = true() if before is None else events.c.acted_at < before
        mark_stale(self._connection, select(events.c.user_id, events.c.item_id).where(older))
        with self._recounting_trend(older), definitions.suspended_on(self._connection, events):
            return quick.run(self._connection, sql("log/delete_older"), before=before).rowcount

    def start_over(self) -> None:
        """Delete the events and mark every rating as stale, for a log that replaces both.

        Call it within `EventTotals.deferred`.
        """
        totals = EventTotals(self._connection)
        totals.stop()
        self.delete_older(None)
        with definitions.suspended(self._connection, "start_totalling"):
            self._connection.execute(state.update().values(totalled=True, in_purchases=None))
        totals.mark_all_stale()

    def changing_all_of(self, ids: Mapping[str, str]) -> AbstractContextManager[None]:
        """Keeps the trend right through a block that changes all of a user's or an item's events.

        `ids` holds a `user_id`, an `item_id` or both.
        """
        condition = and_(*(events.c[name] == id_ for name, id_ in ids.items()))
        count = self._connection.execute(select(func.count()).where(condition)).scalar_one()
        return self._recounting_trend(condition) if count > TRIGGERED_EVENTS else nullcontext()

    @contextmanager
    def _recounting_trend(self, condition: ColumnElement[bool]) -> Iterator[None]:
        """After the block, recount the days of the events that met the condition before it."""
        with trend.suspended(self._connection) as changed:
            changed.add_events(condition)
            yield

    def _add(self, event: Event) -> Event:
        given = {name: value for name, value in event._asdict().items() if value is not None}
        rowid = self._connection.execute(events.insert(), given).lastrowid
        query, wanted = (_BY_ID, event.event_id) if event.event_id else (_BY_ROWID, rowid)
        return Event(*quick.run(self._connection, query, wanted=wanted).fetchone())
