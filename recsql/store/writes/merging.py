"""Makes the history of one user, or one item, that of another."""

from dataclasses import dataclass
from math import inf
from typing import Any

from sqlalchemy import Connection, Select, Table, func, literal, select
from sqlalchemy.dialects.sqlite import insert

from recsql.errors import InputError, NotFoundError
from recsql.messages.progress import Progress
from recsql.messages.remedies import call
from recsql.rows import Moved
from recsql.store.base import definitions, keys, schema
from recsql.store.base.schema import adjustments, events, keyed_ratings, ratings
from recsql.store.identity.erasures import Erasures
from recsql.store.identity.merges import Merges
from recsql.store.identity.sides import ITEMS, USERS, Side
from recsql.store.log.events import EventTable
from recsql.store.log.stale import mark_stale, stale_totals
from recsql.store.log.trend_tables import item_days, recent_items
from recsql.store.models.model_table import Models
from recsql.store.writes.batch import Batch, incoming
from recsql.store.writes.event_writer import EventWriter
from recsql.store.writes.totals import EventTotals

_BY_USER_AND_ITEM = (adjustments, schema.pending_totals, schema.turned_down)

RatingsOf = dict[int, tuple[float, float | None]]
"""One user's ratings and their times by item key, or one item's by user key."""


@dataclass
class Merger:
    """Models know users and items by key, so the merged id keeps the key that they know better.

    The history of the other id (`absorbed`) moves to the id with that key (`kept`). If that is the
    old id, it is then renamed.
    """

    _connection: Connection
    _side: Side

    def merge(self, old: str, new: str, progress: Progress) -> Moved:
        """Merging the same two again does nothing, so that a request can be retried."""
        side, merges = self._side, Merges(self._connection)
        new = merges.current_id(side.merged, new)
        if merges.current_id(side.merged, old) == new:
            return Moved(0, 0)
        self._require_mergeable(old, new)
        own_events = select(func.count()).select_from(events).filter_by(**{side.id: old})
        old_ratings, new_ratings = self._ratings(old), self._ratings(new)
        moved = Moved(len(old_ratings), self._connection.execute(own_events).scalar_one())

        kept, absorbed = (
            (old, new) if self._how_well_known(old) > self._how_well_known(new) else (new, old)
        )
        totals, absorbed_key = EventTotals(self._connection), self._key(absorbed)
        with totals.deferred():
            self._move_events(absorbed, kept)
            if EventTable(self._connection).are_totalled():
                totals.update(progress)
            else:
                self._write_ratings(
                    _later_of_each(old_ratings, new_ratings), absorbed, kept, progress
                )
        self._hand_over_key(absorbed, absorbed_key, kept, new)
        self._move_own_rows(old, new)
        merges.add(side.merged, old, new)
        return moved

    def _require_mergeable(self, old: str, new: str) -> None:
        side, erasures = self._side, Erasures(self._connection)
        # Two people may sign in from one guest's browser, and must not become one.
        if (meant := Merges(self._connection).current_id(side.merged, old)) != old:
            raise InputError(
                f"{side.noun.title()} {old} has been merged into {meant}. Nothing was changed. "
                f"If {meant} is also {new}, merge those two."
            )
        for id_ in (old, new):
            if erasures.until(*((id_, None) if side is USERS else (None, id_))) == inf:
                raise InputError(
                    f"{side.noun.title()} {id_} is blocked. Nothing was changed. "
                    f"First run {call('forget', ..., undo=True)}."
                )
        if side is ITEMS and not (self._key(old) or self._key(new)):
            raise NotFoundError(f"No item has the id {old}, nor {new}. Check them.")

    def _key(self, id_: str) -> int | None:
        return self._side.key_of(self._connection, id_)

    def _how_well_known(self, id_: str) -> tuple[int, int]:
        """How many models know an id, and how many ratings it has."""
        side, key = self._side, self._key(id_)
        if key is None:
            return -1, 0
        learned = select(func.count()).where(
            side.learned.c.model_key.in_(select(schema.models.c.model_key)),
            side.learned.c[side.key] == key,
        )
        query = select(learned.scalar_subquery(), side.keys.c.rating_count)
        return tuple(self._connection.execute(query.where(side.keys.c[side.key] == key)).one())

    @property
    def _other_side(self) -> Side:
        return ITEMS if self._side is USERS else USERS

    def _ratings(self, id_: str) -> RatingsOf:
        query = select(*keyed_ratings.c[self._other_side.key, "rating", "rated_at"])
        rows = self._connection.execute(query.filter_by(**{self._side.key: self._key(id_)}))
        return {key: (rating, time) for key, rating, time in rows}

    def _move_events(self, source: str, target: str) -> None:
        """Also moves the source's adjustments, and marks its postponed totals as stale."""
        run, column = self._connection.execute, self._side.id
        for table in (adjustments, schema.pending_totals):
            for id_ in (source, target):
                mark_stale(self._connection, self._selected_as(table, stale_totals, source, id_))
        rows = self._selected_as(adjustments, adjustments, source, target)
        adding = insert(adjustments).from_select([*adjustments.c], rows)
        both = {
            "amount": adjustments.c.amount + adding.excluded.amount,
            "rated": func.max(adjustments.c.rated, adding.excluded.rated),
        }
        run(adding.on_conflict_do_update(adjustments.primary_key, set_=both))
        for table in (adjustments, schema.pending_totals):
            run(table.delete().filter_by(**{column: source}))
        with EventWriter(self._connection).changing_all_of({column: source}):
            self._relabel(events, column, source, target)

    def _selected_as(self, table: Table, like: Table, source: str, target: str) -> Select[Any]:
        """Selects the source's rows of `table`, with the columns of `like` and the target's id."""
        column, names = self._side.id, like.c.keys()
        columns = (literal(target) if name == column else table.c[name] for name in names)
        return select(*columns).where(table.c[column] == source)

    def _write_ratings(
        self, merged: RatingsOf, absorbed: str, kept: str, progress: Progress
    ) -> None:
        if not (leaving := self._ratings(absorbed)):
            return

        def add(of: RatingsOf, id_: str, outcome: str) -> None:
            shared = {self._side.key: self._key(id_), "outcome": outcome}
            rows = [
                {self._other_side.key: key, "rating": rating, "rated_at": time, **shared}
                for key, (rating, time) in of.items()
            ]
            self._connection.execute(incoming.insert(), rows)

        batch = Batch(self._connection)
        add({key: merged[key] for key in leaving}, kept, "added")
        batch.compare(replace=False)
        add(leaving, absorbed, "removed")
        batch.write(progress)

    def _hand_over_key(self, absorbed: str, absorbed_key: int | None, kept: str, new: str) -> None:
        """Drop the key that has no history left, and put the other under the new id."""
        connection, side = self._connection, self._side
        self._relabel(schema.synced_ratings, side.key, absorbed_key, self._key(kept))
        connection.execute(side.keys.delete().filter_by(**{side.id: absorbed}))
        if kept != new:
            # Nothing that is derived from these changes, since it is stored by key.
            with definitions.suspended_on(connection, ratings, events):
                for table in (side.keys, ratings, events, *_BY_USER_AND_ITEM):
                    self._relabel(table, side.id, kept, new)
        if side is ITEMS:
            for table in (item_days, recent_items):
                self._relabel(table, side.id, kept, new)
            keys.assign(connection, side.keys, [new])
            Models(connection).revise()
            definitions.call(connection, "bump_catalogue_version")

    def _move_own_rows(self, old: str, new: str) -> None:
        """A user keeps both ids' exposures. An item takes the old title or tags if it has none.

        An item is often hidden just because it was replaced, so that is not passed on.
        """
        column = self._side.id
        for table in self._side.own_tables:
            has_own = select(table).filter_by(**{column: new}).exists().select()
            if self._side is USERS or not (
                table is schema.hidden_items or self._connection.scalar(has_own)
            ):
                self._relabel(table, column, old, new)
            self._connection.execute(table.delete().filter_by(**{column: old}))

    def _relabel(self, table: Table, column: str, source: object, target: object) -> None:
        """Change `source` to `target` in a column, except in rows that would become duplicates."""
        change = table.update().prefix_with("OR IGNORE").filter_by(**{column: source})
        self._connection.execute(change.values({column: target}))


def _later_of_each(old: RatingsOf, new: RatingsOf) -> RatingsOf:
    """Where both have a rating, the later one wins. If either has no time, the new id's wins."""

    def old_is_later(key: int) -> bool:
        old_time, new_time = old[key][1], new[key][1]
        return old_time is not None and new_time is not None and old_time > new_time

    return new | {key: old[key] for key in old if key not in new or old_is_later(key)}
