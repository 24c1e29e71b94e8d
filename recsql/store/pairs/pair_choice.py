"""Chooses each item's strongest pairs again, without keeping other writers waiting.

The choice is computed from a snapshot, outside the write lock. What differs from the stored rows
is then applied a few items at a time, with sums corrected for what others have written meanwhile.
"""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, bindparam, func, select

from recsql.core.parallel import spans
from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples
from recsql.store.arrays import Arrays
from recsql.store.base import bulk, quick
from recsql.store.base.schema import state, user_keys
from recsql.store.pairs.pair_table import ROW_BYTES
from recsql.store.ratings import derived

if TYPE_CHECKING:
    from recsql.selfjoin.by_item import ItemJoin
    from recsql.store.file.database import Database

STEP_ROWS = 60_000  # added or deleted in one transaction
ROWS_AN_ITEM = 20  # an item's page costs as much to write as so many rows
PAUSE = 0.12  # seconds; SQLite's busy handler sleeps for up to 0.1 between its attempts
PATIENCE = 600  # seconds that a step waits for another writer
PRECISE_SHARE = 1e-4  # a sum that falls below this share of itself has lost too many digits

_CHANGED_USERS = select(user_keys.c.user_key).where(user_keys.c.changed >= bindparam("since"))
_USERS = select(user_keys.c.user_key)
_ADD = "INSERT OR IGNORE INTO pairs VALUES (?1 >> 32, ?1 & 0xFFFFFFFF, ?2, ?3)"
_DELETE = "DELETE FROM pairs WHERE item_key = ?1 >> 32 AND other_key = ?1 & 0xFFFFFFFF"


def choose_pairs(database: Database, progress: Progress) -> bool:
    """Make the stored pairs those that the limits and the ratings call for now.

    Returns False if they were so already. If this is interrupted, every stored row is still exact.
    """
    with database.reading() as store:
        found = derived.pair_state(store.connection)
        fits = derived.pairs_fit(store.connection, found.max_pairs)
    if not found.pairs_stored or (fits and not found.pairs_cut):
        return False
    if fits:
        with database.writing(patience=PATIENCE) as store:
            store.pairs.replace(progress)
        return True
    if found.pairs_cut and found.pairs_chosen == found.all_changes:
        return False
    _choose_strongest(database, progress)
    return True


def _choose_strongest(database: Database, progress: Progress) -> None:
    # A rebuild, a restore or a later choice replaces the token, and this one then gives way.
    token = secrets.randbits(63)
    with database.writing(patience=PATIENCE) as store:
        derived.start_cutting(store.connection)
        store.connection.execute(state.update().values(choice_token=token))
    with database.reading() as store:
        chosen_at = derived.pair_state(store.connection)
        choice = _Choice(store.connection, progress)
    for step in choice.steps:
        time.sleep(PAUSE)
        with database.reading() as store:
            choice.catch_up(store.connection)  # leaves little to read under the lock
        with database.writing(patience=PATIENCE) as store:
            if derived.pair_state(store.connection).choice_token != token:
                return
            choice.catch_up(store.connection)
            choice.apply(store.connection, step)
            if step is choice.steps[-1]:
                same = state.update().filter_by(neighbors=chosen_at.neighbors)
                store.connection.execute(same.values(pairs_chosen=chosen_at.all_changes))
        progress("Storing the strongest pairs", step.stop, choice.steps[-1].stop)


class _Choice:
    """How the strongest pairs of a snapshot differ from its stored rows."""

    def __init__(self, connection: Connection, progress: Progress) -> None:
        arrays = Arrays(connection)
        self._ratings, self._end = arrays.triples(), arrays.item_key_end()
        self._later = _LaterWrites(connection, self._ratings, self._end)
        added, dropped = zip(*self._differences(connection, progress), strict=True)
        self._added = Pairs.joined(added)
        self._dropped = np.concatenate(dropped)
        bulk.require_space(
            connection, max(len(self._added.keys) - len(self._dropped), 0) * ROW_BYTES
        )
        sides = self._added.items, self._dropped >> 32
        rows = np.bincount(np.concatenate(sides), minlength=self._end)
        self.steps = spans(rows + np.where(rows, ROWS_AN_ITEM, 2), STEP_ROWS)  # of item keys

    def catch_up(self, connection: Connection) -> None:
        self._later.read(connection)

    def apply(self, connection: Connection, items: slice) -> None:
        """Within the transaction of the last `catch_up`."""
        bounds, run = [items.start << 32, items.stop << 32], quick.driver(connection).executemany
        dropped = self._dropped[slice(*self._dropped.searchsorted(bounds))]
        added = self._added.take(np.arange(*self._added.keys.searchsorted(bounds)))
        with derived.without_wiping(connection):
            run(_DELETE, zip(dropped.tolist()))
        run(_ADD, zip(*(each.tolist() for each in self._later.corrected(added)), strict=True))
        span = {"first": items.start, "last": items.stop - 1}
        quick.run(connection, sql("queries/mark_full_items"), **span)

    def _differences(
        self, connection: Connection, progress: Progress
    ) -> Iterator[tuple[Pairs, NDArray[np.int64]]]:
        """For each run of items, the pairs to add and the keys to delete."""
        from recsql.selfjoin.by_item import ItemJoin, strongest

        def stored_keys(first: int, last: int) -> NDArray[np.int64]:
            rows = quick.run(connection, sql("queries/stored_keys"), first=first, last=last)
            return bulk.columns_of(rows, "q")[0]

        first = 0
        if len(self._ratings.rating):
            arrays = Arrays(connection)
            cut = arrays.cut(self._ratings)
            for block in arrays.with_progress(strongest(self._ratings, cut), progress):
                last = int(block.keys[-1] >> 32)
                stored, first = stored_keys(first, last), last + 1
                missing = np.isin(block.keys, stored, assume_unique=True, invert=True)
                yield block.take(np.flatnonzero(missing)), np.setdiff1d(stored, block.keys, True)
        # This also compiles the loop that `apply` may need, which must not happen under the lock.
        yield (
            ItemJoin(Triples._make(c[:0] for c in self._ratings), 0).sums(np.empty(0, np.int64)),
            stored_keys(first, self._end),
        )


class _LaterWrites:
    """The users whose ratings have changed since a snapshot, with their ratings then and now."""

    def __init__(self, connection: Connection, snapshot: Triples, item_key_end: int) -> None:
        self._snapshot, self._end = snapshot, item_key_end
        self._changes = connection.execute(select(state.c.changes)).scalar_one()
        self._users = _keys(connection, _USERS)
        # A snapshot has each user's ratings together.
        edges = np.flatnonzero(np.diff(snapshot.user_id, prepend=-1, append=-1)).tolist()
        owners = snapshot.user_id[edges[:-1]].tolist()
        self._places = dict(zip(owners, map(slice, edges, edges[1:]), strict=True))
        self._now: dict[int, Triples] = {}

    def read(self, connection: Connection) -> None:
        """Take in what has been written since the last call."""
        changes = connection.execute(select(state.c.changes)).scalar_one()
        if changes == self._changes:
            return
        changed = _keys(connection, _CHANGED_USERS, since=self._changes)
        self._users, self._changes = (
            np.append(self._users, changed[~np.isin(changed, self._users)]),
            changes,
        )
        # A user whose last rating goes loses their row, and only the count shows that.
        if connection.scalar(select(func.count()).select_from(user_keys)) != len(self._users):
            present = _keys(connection, _USERS)
            changed, self._users = np.append(changed, np.setdiff1d(self._users, present)), present
        arrays = Arrays(connection)
        for user in changed.tolist():
            items, values, _ = arrays.profile(user, None)
            known = items < self._end
            self._now[user] = Triples(
                np.full(known.sum(), user, np.int32), items[known], values[known]
            )

    def corrected(self, pairs: Pairs) -> Pairs:
        """The snapshot's pairs with their sums as they are now.

        One that has lost its co-raters, or the digits of its sum, is left to the next choice.
        """
        if not self._now:
            return pairs
        places = (self._places[user] for user in self._now if user in self._places)
        then = [Triples._make(column[place] for column in self._snapshot) for place in places]
        old, new = (self._join(some).sums(pairs.keys) for some in (then, [*self._now.values()]))
        co_raters = pairs.co_raters - old.co_raters + new.co_raters
        sums = pairs.sum_sq_diff + (new.sum_sq_diff - old.sum_sq_diff)
        exact = (co_raters > 0) & (sums >= PRECISE_SHARE * pairs.sum_sq_diff)
        return Pairs(pairs.keys, co_raters, sums).take(np.flatnonzero(exact))

    def _join(self, profiles: list[Triples]) -> ItemJoin:
        from recsql.selfjoin.by_item import ItemJoin

        none = Triples._make(column[:0] for column in self._snapshot)
        return ItemJoin(Triples(*map(np.concatenate, zip(none, *profiles, strict=True))), self._end)


def _keys(connection: Connection, query: Select[Any], **parameters: int) -> NDArray[np.int64]:
    return bulk.columns_of(quick.run(connection, query, **parameters), "q")[0]
