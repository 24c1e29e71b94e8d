"""Recounts recent activity after bulk writes. For single writes, `sql/triggers/trend/` does it.

`core/trend.py` defines what is counted. Days are numbered from 1970, in UTC.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, Connection, Integer, cast, func, select

from recsql.resources import sql
from recsql.store.base import definitions
from recsql.store.base.schema import ROWID, events, state, totals
from recsql.store.log.trend_tables import active_days, changing_events, item_days, trend_state

if TYPE_CHECKING:
    from recsql.core.ratings import Floats, Indices, Mask, Offsets

_DAY = 86_400
_TIME_LIMIT = 10**11  # from here up a time is in milliseconds
_ALL_DAYS = range(_TIME_LIMIT // _DAY + 1)
_TRIGGER_COST = 30  # how many ratings can be recounted in the time that the triggers count one


@dataclass
class ChangedDays:
    """The days on which a bulk write adds, changes or removes events or star ratings."""

    _connection: Connection
    days: set[int] = field(default_factory=set)
    everything: bool = False

    def add_all(self) -> None:
        self.everything = True

    def add_times(self, times: Floats) -> None:
        """The days of these Unix seconds, which may hold NaN."""
        import numpy as np

        self.days.update(np.flatnonzero(np.bincount(_days_of(times)[1])).tolist())

    def add_events(self, condition: ColumnElement[bool]) -> None:
        """The days of the stored events that meet a condition on `events`."""
        day = cast(events.c.acted_at / _DAY, Integer)
        query = select(day).where(condition, day.between(0, _ALL_DAYS[-1])).distinct()
        self.days.update(self._connection.scalars(query))


@contextmanager
def suspended(connection: Connection) -> Iterator[ChangedDays]:
    """Switch off the trend's triggers for a block, and then recount the days that it changed.

    The block adds those days to the `ChangedDays`: the old days of rows as well as the new ones.
    Changes to `event_kinds` and `state.totalled` are followed anyway. Blocks must not be nested.
    """
    changed = ChangedDays(connection)
    was_totalled = _is_totalled(connection)
    connection.execute(changing_events.delete())  # rows that ignored writes left behind
    with definitions.suspended(connection, *definitions.triggers_starting("trend_")):
        yield changed
    totalled = _is_totalled(connection)
    if changed.everything or totalled != was_totalled:
        recount(connection)
    else:
        _recount(connection, _ranges(changed.days, merged=not totalled))


@contextmanager
def writing_ratings(connection: Connection, writes: int) -> Iterator[None]:
    """For a block that writes so many ratings. Few go through the triggers; many are recounted."""
    stored = connection.execute(select(totals.c.ratings)).scalar_one()
    if writes * _TRIGGER_COST < stored:
        yield
        return
    with suspended(connection) as changed:
        changed.everything = not _is_totalled(connection)
        yield


@contextmanager
def writing_first_ratings(connection: Connection, users: Indices, times: Floats) -> Iterator[None]:
    """For a block that writes all the star ratings. Arrays count their days far faster than SQL."""
    import numpy as np

    from recsql.core.trend import people_by_day
    from recsql.store.base import bulk

    with suspended(connection) as changed:
        yield
        if connection.scalar(select(trend_state.c.events)):
            changed.add_all()
            return
        dated, days = _days_of(times)
        actions, people = np.bincount(days), people_by_day(days, users[dated])
        active = np.flatnonzero(actions)
        connection.execute(active_days.delete())
        bulk.insert(
            connection, active_days, day=active, actions=actions[active], people=people[active]
        )


def recount(connection: Connection) -> None:
    """Count everything again from the log and the star ratings."""
    for table in (changing_events, item_days, active_days):
        connection.execute(table.delete())
    connection.execute(trend_state.update().values(first_item_day=None))
    _recount(connection, [_ALL_DAYS])


@dataclass
class Trend:
    """Checks the stored counts against the events and the star ratings."""

    _connection: Connection

    def check(self) -> str | None:
        wrong = self._connection.exec_driver_sql(sql("log/count_wrong_trend_counts")).scalar_one()
        return f"Counts of recent activity that are wrong: {wrong:,}." if wrong else None


def _is_totalled(connection: Connection) -> bool:
    return bool(connection.scalar(select(state.c.totalled)))


def _days_of(times: Floats) -> tuple[Mask, Offsets]:
    """Which of the times fall on a day that can be counted, and those days."""
    dated = (times >= 0) & (times < _TIME_LIMIT)
    return dated, times[dated].astype("int64") // _DAY


def _ranges(days: set[int], merged: bool) -> list[range]:
    """Runs of consecutive days, or one `merged` run, since each run scans all star ratings."""
    if merged and days:
        return [range(min(days), max(days) + 1)]
    starts = sorted(day for day in days if day - 1 not in days)
    stops = sorted(day + 1 for day in days if day + 1 not in days)
    return list(map(range, starts, stops))


def _recount(connection: Connection, ranges: list[range]) -> None:
    for days in ranges:
        definitions.call(connection, "recount_days", days[0], days[-1])
    last = select(func.coalesce(func.max(ROWID), 0)).select_from(events).scalar_subquery()
    count = select(func.count()).select_from(events).scalar_subquery()
    connection.execute(trend_state.update().values(last_event=last, events=count))
    definitions.call(connection, "sum_recent")
