"""The log, the weights of its kinds, and the totals that `ratings` is kept equal to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    column,
    func,
    select,
    table,
    true,
    tuple_,
)
from sqlalchemy.dialects.sqlite import insert

from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.rows import Event
from recsql.store.base import definitions, keys, parts, quick
from recsql.store.base.schema import (
    ROWID,
    adjustments,
    can_total,
    event_kinds,
    events,
    pending_totals,
    state,
    totals,
    turned_down,
)
from recsql.store.log import trend
from recsql.store.log.stale import mark_stale, stale_totals
from recsql.store.writes.batch import Batch

MANY_EVENTS = 20  # from this many, one batch of totals is quicker than the triggers
TRIGGERED_EVENTS = 2_000
FEW_TOTALS = 1_000  # user-item pairs that an import totals within its own transaction
POSTPONED_SHARE = 0.1

_EVENTS = select(*events.c[Event._fields])
_IN_ORDER = _EVENTS.order_by(ROWID)
_BY_ID = _EVENTS.where(events.c.event_id == bindparam("wanted"))
_BY_ROWID = _EVENTS.where(bindparam("wanted") == ROWID)
_ALL_USER_ITEMS = select(table("totalled_user_items", column("user_id"), column("item_id")))
_ALL_TURNED_DOWN = select(turned_down)
_TURNED_DOWN = select(turned_down.c.item_id).filter_by(user_id=bindparam("user_id"))
_SET_WEIGHT = insert(event_kinds).on_conflict_do_update(
    event_kinds.primary_key, set_={"weight": insert(event_kinds).excluded.weight}
)


class Kind(NamedTuple):
    usual: str  # its usual spelling
    weight: float | None  # None if it is unfamiliar


@dataclass
class EventTable:
    _connection: Connection

    def are_totalled(self) -> bool:
        return bool(self._connection.scalar(select(state.c.totalled)))

    def add(self, rows: Sequence[Event], progress: Progress) -> list[Event]:
        """Returns them as they are stored. One with no time happens now."""
        if len(rows) < MANY_EVENTS:
            return [*map(self._add, rows)]
        with self.held():
            stored = [*map(self._add, rows)]
            self.retotal(progress)
        return stored

    def _add(self, event: Event) -> Event:
        given = {name: value for name, value in event._asdict().items() if value is not None}
        rowid = self._connection.execute(events.insert(), given).lastrowid
        query, wanted = (_BY_ID, event.event_id) if event.event_id else (_BY_ROWID, rowid)
        return Event(*quick.run(self._connection, query, wanted=wanted).fetchone())

    def export(self) -> Iterator[Event]:
        return map(Event._make, quick.run(self._connection, _IN_ORDER))

    def kinds(self, names: Iterable[str]) -> dict[str, Kind]:
        """What the file makes of these kinds."""
        query = parts.over(
            "SELECT kind, usual_kind, weight FROM weighed_events",
            events="SELECT 0 AS rowid, value AS kind, 1 AS amount FROM json_each(?)",
            weighed_events=sql("views/weighed_events"),
        )
        rows = self._connection.exec_driver_sql(query, (keys.as_json(names),))
        return {name: Kind(usual, weight) for name, usual, weight in rows}

    def weights(self) -> dict[str, float]:
        query = select(event_kinds).order_by(event_kinds.c.weight.desc(), event_kinds.c.kind)
        return dict(self._connection.execute(query).all())

    def unfamiliar(self) -> dict[str, int]:
        """How many events with an item there are of each kind that has no weight."""
        query = select(events.c.kind, func.count()).where(
            events.c.kind != "", events.c.item_id != ""
        )
        counts = dict(self._connection.execute(query.group_by(events.c.kind)).all())
        return {
            name: counts[name] for name, kind in self.kinds(counts).items() if kind.weight is None
        }

    def differing(self, weights: Mapping[str, float]) -> dict[str, float]:
        """Those of these weights that are not stored, under the names to store them by.

        A familiar kind's weight is set under its usual spelling, and so for all its spellings.
        """
        usual = {name: kind.usual for name, kind in self.kinds(weights).items()}
        stored = {name.lower(): weight for name, weight in self.weights().items()}
        named = {
            name.lower() if name.lower() in stored else usual[name]: weight
            for name, weight in weights.items()
        }
        return {kind: weight for kind, weight in named.items() if stored.get(kind) != weight}

    def set_weights(self, weights: Mapping[str, float]) -> None:
        for kind, weight in self.differing(weights).items():
            self._connection.execute(_SET_WEIGHT, {"kind": kind, "weight": weight})

    def count_in_purchases(self) -> None:
        """While `held`, before order lines are imported. See the view `weight_unit`."""
        first_time = state.update().filter_by(in_purchases=None).values(in_purchases=True)
        if self._connection.execute(first_time).rowcount:
            mark_stale(
                self._connection,
                select(events.c.user_id, events.c.item_id).where(events.c.kind != ""),
            )

    def would_start_totalling(self) -> bool:
        """Whether the file holds nothing but likes, and does not yet learn from events."""
        return not self.are_totalled() and bool(self._connection.scalar(select(can_total)))

    def start_totalling(self) -> None:
        """Unless the file holds stars."""
        if self.would_start_totalling():
            self._connection.execute(state.update().values(totalled=True))

    def stop_totalling(self) -> None:
        self._connection.execute(state.update().values(totalled=False))
        for each in (adjustments, pending_totals):
            self._connection.execute(each.delete())

    def is_empty(self) -> bool:
        return self._connection.execute(select(events).limit(1)).first() is None

    def empty(self) -> None:
        """While `held`: give up the log and whatever the ratings were, for another log."""
        self.stop_totalling()
        self.delete_older(None)
        with definitions.suspended(self._connection, "start_totalling"):
            self._connection.execute(state.update().values(totalled=True, in_purchases=None))
        self.mark_all_stale()

    def delete_older(self, before: float | None) -> int:
        """While `held`: delete the events from before a time, or all. Returns how many went."""
        older = true() if before is None else events.c.acted_at < before
        mark_stale(self._connection, select(events.c.user_id, events.c.item_id).where(older))
        with self.changing(older), definitions.suspended_on(self._connection, events):
            return quick.run(self._connection, sql("log/delete_older"), before=before).rowcount

    @contextmanager
    def changing(self, condition: ColumnElement[bool]) -> Iterator[None]:
        """For a block that changes the events that meet a condition. The trend is recounted."""
        with trend.suspended(self._connection) as changed:
            changed.add_events(condition)
            yield

    def changing_all_of(self, ids: Mapping[str, str]) -> AbstractContextManager[None]:
        """The same for a user's or an item's events. If they are few, the triggers are quicker."""
        condition = and_(*(events.c[name] == id_ for name, id_ in ids.items()))
        count = self._connection.execute(select(func.count()).where(condition)).scalar_one()
        return self.changing(condition) if count > TRIGGERED_EVENTS else nullcontext()

    def mark_all_stale(self) -> None:
        mark_stale(self._connection, _ALL_USER_ITEMS)
        self._connection.execute(pending_totals.delete())

    def postpone_if_many(self) -> None:
        """While `held`: leave the stale pairs to `finish_totals`, if they would take long.

        A large share of all the ratings is not left, since one rebuild is then far quicker.
        """
        run = self._connection.execute
        stale = run(select(func.count()).select_from(stale_totals)).scalar_one()
        if FEW_TOTALS < stale < run(select(totals.c.ratings)).scalar_one() * POSTPONED_SHARE:
            adding = pending_totals.insert().prefix_with("OR IGNORE")
            run(adding.from_select([*stale_totals.c], select(stale_totals)))
            run(stale_totals.delete())

    def pending(self) -> int:
        """How many user-item pairs were postponed, and still wait for their totals."""
        query = select(func.count()).select_from(pending_totals)
        return self._connection.execute(query).scalar_one()

    def resume(self, count: int) -> None:
        """While `held`: make so many of the pending pairs stale again, a user's together."""
        first = select(pending_totals).order_by(*pending_totals.c).limit(count)
        mark_stale(self._connection, first)
        self._connection.execute(
            pending_totals.delete().where(tuple_(*pending_totals.c).in_(first))
        )

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within the block triggers only note stale pairs, and the caller sees to their ratings."""
        run = self._connection.execute
        run(state.update().values(totalling=True))
        yield
        definitions.call(self._connection, "update_turned_down")
        changes = state.c.log_changes + run(stale_totals.delete()).rowcount
        run(state.update().values(totalling=False, log_changes=changes))

    def retotal(self, progress: Progress, new_limit: bool = False) -> Counter[str]:
        """While `held`: write the totals of the stale pairs as one batch, and count their fates."""
        batch = Batch(self._connection)
        if self.are_totalled():
            batch.add_due()
        return batch.write(progress, new_limit)

    def turned_down(self, user_id: str) -> list[str]:
        """The ids of the items that must stay out of a user's lists."""
        return [id_ for (id_,) in quick.run(self._connection, _TURNED_DOWN, user_id=user_id)]

    def all_turned_down(self) -> dict[str, list[str]]:
        """The same for each user who has any."""
        found = defaultdict(list)
        for user_id, item_id in quick.run(self._connection, _ALL_TURNED_DOWN):
            found[user_id].append(item_id)
        return dict(found)

    def check(self) -> str | None:
        if not self.are_totalled():
            return None
        query = parts.over(
            sql("log/count_mistotalled"),
            stale_totals=sql("views/totalled_user_items"),
            new_totals=sql("views/new_totals"),
        )
        wrong = self._connection.exec_driver_sql(query).scalar()
        return f"Ratings that are not the totals of their events: {wrong:,}." if wrong else None
