"""Chooses each item's strongest pairs again, without keeping other writers waiting.

The choice is computed from a snapshot, outside the write lock. What differs from the stored rows
is then applied a few items at a time, with sums corrected for what others have written meanwhile.
"""

from __future__ import annotations

import secrets
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from recsql.core.parallel import spans
from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.crawled import strongest
from recsql.store.base import bulk, quick
from recsql.store.base.large_writes import without_wiping
from recsql.store.base.schema import state
from recsql.store.file.database import Database
from recsql.store.pairs import pair_state
from recsql.store.pairs.later_writes import LaterWrites
from recsql.store.pairs.pair_arrays import PairArrays
from recsql.store.pairs.pair_table import ROW_BYTES
from recsql.store.stepwise.pause import let_others_write

STEP_ROWS = 60_000  # added or deleted in one transaction
ROWS_AN_ITEM = 20  # touching an item's page costs as much as writing so many rows
PATIENCE = 600  # seconds that a step waits for another writer

_ADD = "INSERT OR IGNORE INTO pairs VALUES (?1 >> 32, ?1 & 0xFFFFFFFF, ?2, ?3)"
_DELETE = "DELETE FROM pairs WHERE item_key = ?1 >> 32 AND other_key = ?1 & 0xFFFFFFFF"


def choose_pairs(database: Database, progress: Progress) -> bool:
    """Bring the choice of stored item pairs up to date with the limits and the ratings.

    Returns False if it was up to date. If this is interrupted, every stored row is still exact.
    """
    with database.reading() as store:
        found = pair_state.read(store.connection)
        fits = pair_state.all_fit(store.connection, found.max_pairs)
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
    # A rebuild, a restore or a later choice replaces the token, and this one then stops.
    token = secrets.randbits(63)
    with database.writing(patience=PATIENCE) as store:
        pair_state.start_cutting(store.connection)
        store.connection.execute(state.update().values(choice_token=token))
    with database.reading() as store:
        chosen_at = pair_state.read(store.connection)
        choice = _Choice(store.connection, progress)
    for step in choice.steps:
        let_others_write()
        with database.reading() as store:
            choice.catch_up(store.connection)  # leaves little to read under the lock
        with database.writing(patience=PATIENCE) as store:
            if pair_state.read(store.connection).choice_token != token:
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
        arrays = PairArrays(connection)
        self._ratings, self._end = arrays.triples(), arrays.item_key_end()
        self._later = LaterWrites(connection, self._ratings, self._end)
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
        """Write the differences of a range of items. Call `catch_up` first, in this transaction."""
        bounds, run = [items.start << 32, items.stop << 32], quick.driver(connection).executemany
        dropped = self._dropped[slice(*self._dropped.searchsorted(bounds))]
        added = self._added.take(np.arange(*self._added.keys.searchsorted(bounds)))
        with without_wiping(connection):
            run(_DELETE, zip(dropped.tolist()))
        run(_ADD, zip(*(each.tolist() for each in self._later.corrected(added)), strict=True))
        span = {"first": items.start, "last": items.stop - 1}
        quick.run(connection, sql("pairs/mark_full_items"), **span)

    def _differences(
        self, connection: Connection, progress: Progress
    ) -> Iterator[tuple[Pairs, NDArray[np.int64]]]:
        """For each run of items, the pairs to add and the keys to delete."""
        from recsql.selfjoin.by_item import ItemJoin

        def stored_keys(first: int, last: int) -> NDArray[np.int64]:
            rows = quick.run(connection, sql("pairs/stored_keys"), first=first, last=last)
            return bulk.columns_of(rows, "q")[0]

        first = 0
        if len(self._ratings.rating):
            arrays = PairArrays(connection)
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
