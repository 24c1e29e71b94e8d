"""The log, the weights of its kinds, and the totals that `ratings` is kept equal to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.sqlite import insert

from recsql.progress import Progress
from recsql.resources import sql
from recsql.rows import Event
from recsql.store import definitions, keys, parts, quick
from recsql.store.batch import Batch
from recsql.store.schema import (
    ROWID,
    adjustments,
    can_total,
    event_kinds,
    events,
    stale_pairs,
    state,
    totalled_pairs,
)

_IN_ORDER = select(events).order_by(ROWID)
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

    def add(self, event: Event) -> Event:
        """With no time, it happens now."""
        given = {name: value for name, value in event._asdict().items() if value is not None}
        row = self._connection.execute(events.insert(), given).lastrowid
        return Event(*self._connection.execute(select(events).where(ROWID.is_(row))).one())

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

    def set_weights(self, weights: Mapping[str, float]) -> None:
        """A familiar kind's weight is set under its usual spelling, and so for all of them."""
        usual = {name: kind.usual for name, kind in self.kinds(weights).items()}
        stored = {name.lower(): weight for name, weight in self.weights().items()}
        for name, weight in weights.items():
            kind = name.lower() if name.lower() in stored else usual[name]
            if stored.get(kind) != weight:
                self._connection.execute(_SET_WEIGHT, {"kind": kind, "weight": weight})

    def start_totalling(self) -> None:
        """Unless the file holds stars."""
        may = select(can_total).scalar_subquery()
        self._connection.execute(state.update().where(may).values(totalled=True))

    def stop_totalling(self) -> None:
        self._connection.execute(state.update().values(totalled=False))
        self._connection.execute(adjustments.delete())

    def is_empty(self) -> bool:
        return self._connection.execute(select(events).limit(1)).first() is None

    def empty(self) -> None:
        """While `held`: give up the log and whatever the ratings were, for another log."""
        self.stop_totalling()
        with definitions.suspended(self._connection, "start_totalling", "event_after_delete"):
            self._connection.exec_driver_sql(sql("log/delete_replaced"))
            self._connection.execute(state.update().values(totalled=True))
        self.mark_all_stale()

    def mark_all_stale(self) -> None:
        self._connection.execute(
            stale_pairs.insert().from_select([*stale_pairs.c], select(totalled_pairs))
        )

    @contextmanager
    def held(self) -> Iterator[None]:
        """Within the block triggers only note stale pairs, and the caller sees to their ratings."""
        self._connection.execute(state.update().values(totalling=True))
        yield
        changes = state.c.log_changes + self._connection.execute(stale_pairs.delete()).rowcount
        self._connection.execute(state.update().values(totalling=False, log_changes=changes))

    def retotal(self, progress: Progress, new_limit: bool = False) -> Counter[str]:
        """While `held`: write the totals of the stale pairs as one batch, and count their fates."""
        batch = Batch(self._connection)
        if self.are_totalled():
            batch.add_due()
        return batch.write(progress, new_limit)

    def forget(self, user_id: str, item_id: str | None = None) -> int:
        """While `held`: delete a user's events, or those on one item. Returns how many went."""
        own = {"user_id": user_id} if item_id is None else {"user_id": user_id, "item_id": item_id}
        self._connection.execute(adjustments.delete().filter_by(**own))
        return self._connection.execute(events.delete().filter_by(**own)).rowcount

    def check(self) -> str | None:
        if not self.are_totalled():
            return None
        query = parts.over(
            sql("log/count_mistotalled"),
            stale_pairs=sql("views/totalled_pairs"),
            due_ratings=sql("views/due_ratings"),
        )
        wrong = self._connection.exec_driver_sql(query).scalar()
        return f"Ratings that are not the totals of their events: {wrong:,}." if wrong else None
