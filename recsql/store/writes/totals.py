"""Keeps `ratings` equal to the totals of the events, through writes of many events.

A total is the sum of weight × amount over one user's events on one item. After a single write the
triggers update it. A large write defers that: the triggers then only list the user-item pairs in
`stale_totals`, and one `Batch` updates them all.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import (
    Connection,
    column,
    func,
    select,
    table,
    tuple_,
)

from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.store.base import definitions, parts
from recsql.store.base.schema import (
    adjustments,
    can_total,
    events,
    pending_totals,
    state,
    totals,
)
from recsql.store.log.events import EventTable
from recsql.store.log.stale import mark_stale, stale_totals
from recsql.store.writes.batch import Batch

FEW_TOTALS = 1_000  # an import updates up to so many within its own transaction
POSTPONED_SHARE = 0.1  # of all ratings; for more, one rebuild is far quicker than many steps

_ALL_USER_ITEMS = select(table("totalled_user_items", column("user_id"), column("item_id")))


@dataclass
class EventTotals:
    _connection: Connection

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Within the block, the triggers only mark totals as stale.

        The block must bring those ratings up to date itself, usually with `update`. The methods
        that mark or update totals work only within such a block.
        """
        run = self._connection.execute
        run(state.update().values(totalling=True))
        yield
        definitions.call(self._connection, "update_turned_down")
        changes = state.c.log_changes + run(stale_totals.delete()).rowcount
        run(state.update().values(totalling=False, log_changes=changes))

    def update(self, progress: Progress, new_limit: bool = False) -> Counter[str]:
        """Write the stale totals as one batch. See `Batch.write` for the rest."""
        batch = Batch(self._connection)
        if EventTable(self._connection).are_totalled():
            batch.add_new_totals()
        return batch.write(progress, new_limit)

    def mark_all_stale(self) -> None:
        mark_stale(self._connection, _ALL_USER_ITEMS)
        self._connection.execute(pending_totals.delete())

    def count_in_purchases(self) -> None:
        """Make a purchase the unit of weight, as order lines need. See the view `weight_unit`."""
        first_time = state.update().filter_by(in_purchases=None).values(in_purchases=True)
        if self._connection.execute(first_time).rowcount:
            with_kind = select(events.c.user_id, events.c.item_id).where(events.c.kind != "")
            mark_stale(self._connection, with_kind)

    def postpone_if_many(self) -> None:
        """Move many stale totals to `pending_totals`, which `finish_totals` works through."""
        run = self._connection.execute
        stale = run(select(func.count()).select_from(stale_totals)).scalar_one()
        if FEW_TOTALS < stale < run(select(totals.c.ratings)).scalar_one() * POSTPONED_SHARE:
            adding = pending_totals.insert().prefix_with("OR IGNORE")
            run(adding.from_select([*stale_totals.c], select(stale_totals)))
            run(stale_totals.delete())

    def pending(self) -> int:
        """How many postponed totals are still to be updated."""
        query = select(func.count()).select_from(pending_totals)
        return self._connection.execute(query).scalar_one()

    def resume(self, count: int) -> None:
        """Mark so many of the postponed totals as stale again, taking them user by user."""
        first = select(pending_totals).order_by(*pending_totals.c).limit(count)
        mark_stale(self._connection, first)
        self._connection.execute(
            pending_totals.delete().where(tuple_(*pending_totals.c).in_(first))
        )

    def would_start(self) -> bool:
        """Whether the file does not total its events yet, and has no star ratings to prevent it."""
        totalled = EventTable(self._connection).are_totalled()
        return not totalled and bool(self._connection.scalar(select(can_total)))

    def start(self) -> None:
        """From now on the ratings are totals of events, unless the file holds star ratings."""
        if self.would_start():
            self._connection.execute(state.update().values(totalled=True))

    def stop(self) -> None:
        """From now on events are only logged, and leave the ratings alone."""
        self._connection.execute(state.update().values(totalled=False))
        for each in (adjustments, pending_totals):
            self._connection.execute(each.delete())

    def check(self) -> str | None:
        """A message if any rating is not the total of its events."""
        if not EventTable(self._connection).are_totalled():
            return None
        query = parts.over(
            sql("log/count_wrong_totals"),
            stale_totals=sql("views/totalled_user_items"),
            new_totals=sql("views/new_totals"),
        )
        wrong = self._connection.exec_driver_sql(query).scalar()
        return f"Ratings that are not the totals of their events: {wrong:,}." if wrong else None
