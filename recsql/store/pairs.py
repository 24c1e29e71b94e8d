"""Builds the stored pairs from the ratings, and checks them against the ratings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from recsql.core.size import Size
from recsql.errors import InputError
from recsql.progress import Progress
from recsql.remedies import option
from recsql.resources import sql
from recsql.rows import RebuildSummary
from recsql.selfjoin import Pairs, Triples, duck
from recsql.selfjoin.engine import Engine
from recsql.store import bulk, definitions, derived, packing, quick
from recsql.store.arrays import Arrays
from recsql.store.events import EventTable
from recsql.store.schema import item_keys, packed_ratings, pairs, state

PAIR_BYTES = 50  # both sides
CHECK_MODULUS = 251
BY_SIZE = Engine()


class Join(NamedTuple):
    """A self-join under way."""

    engine: str | None  # None if its pairs would not fit
    blocks: Iterator[Pairs] | None  # None if SQLite is to run it


@dataclass
class PairTable:
    _connection: Connection

    def set_limit(self, max_pairs: int | None) -> None:
        """A new limit on stored pairs holds from now on."""
        if max_pairs is not None:
            if not 0 <= max_pairs < 2**63:
                raise InputError(f"{option('max_pairs')} cannot be {max_pairs}. Give 0 or more.")
            self._connection.execute(state.update().values(max_pairs=int(max_pairs)))

    def rebuild(self, engine: Engine, progress: Progress) -> RebuildSummary:
        """Recompute everything that is derived from `ratings`, and those from the log."""
        if derived.unmirrored(self._connection):
            derived.remirror(self._connection)
        derived.recount(self._connection)
        self._connection.execute(packed_ratings.delete())
        packing.pack_ratings(self._connection)
        log = EventTable(self._connection)
        if log.check():
            with log.held():
                log.mark_all_stale()
                log.retotal(progress)
        return self.replace(derived.size(self._connection), progress, engine)

    def replace(self, size: Size, progress: Progress, engine: Engine = BY_SIZE) -> RebuildSummary:
        """Replace the stored pairs, or store none if they would not fit."""
        with self.joining(size, engine) as join:
            return self.store(join, progress)

    @contextmanager
    def joining(
        self, size: Size, engine: Engine = BY_SIZE, ratings: Triples | None = None
    ) -> Iterator[Join]:
        """Delete the pairs, and start on new ones: of the stored ratings, unless given others."""
        with derived.without_wiping(self._connection):
            self._connection.execute(pairs.delete())
        if not size.fits(derived.max_pairs(self._connection)):
            yield Join(None, None)
            return
        remedy = f"Free some, or pass {option('max_pairs', 0)} to store no pairs."
        bulk.require_space(self._connection, size.most_pairs * PAIR_BYTES, remedy)
        name = engine.name_for(size)
        if name == "sqlite" or not size.ratings:
            yield Join(name, None)
            return
        with engine.item_pairs(ratings or Arrays(self._connection).triples()) as blocks:
            yield Join(name, blocks)

    def store(self, join: Join, progress: Progress) -> RebuildSummary:
        connection, rows = self._connection, 0
        if join.blocks is not None:
            for block in self._counted(join.blocks, progress):
                sides = {"item_key": block.items, "other_key": block.others}
                sums = {"co_raters": block.co_raters, "sum_sq_diff": block.sum_sq_diff}
                bulk.insert(connection, pairs, **sides, **sums)
                rows += len(block.keys)
        elif join.engine:
            rows = connection.exec_driver_sql(sql("queries/store_pairs")).rowcount
        connection.execute(state.update().values(pairs_stored=bool(join.engine)))
        definitions.create(connection)
        return RebuildSummary(rows // 2 if join.engine else None, join.engine, [])

    def check(self, progress: Progress) -> str | None:
        """What differs from `ratings` and `item_pairs`, if anything does."""
        connection = self._connection
        if wrong := derived.unmirrored(connection):
            return f"Ratings written without the triggers: {wrong:,}."
        if not definitions.pairs_are_stored(connection):
            return None
        checked = wrong = 0
        with duck.item_pairs(Arrays(connection).triples()) as blocks:
            for block in self._counted(blocks, progress):
                span = dict(zip(("first", "last"), block.items[[0, -1]].tolist(), strict=True))
                found = block
                if not self._sums_agree(block, span):
                    stored = quick.run(connection, sql("queries/stored_pairs"), **span)
                    found = Pairs(*bulk.columns_of(stored, "qid"))
                    wrong += _differences(block, found)
                checked += len(found.keys)
        wrong += connection.execute(select(func.count()).select_from(pairs)).scalar_one() - checked
        return f"Rows of `similarity` that differ from `item_pairs`: {wrong:,}." if wrong else None

    def _sums_agree(self, true: Pairs, span: dict[str, int]) -> bool:
        """A quicker test than fetching the pairs. Sums too large to be exact prove nothing."""
        starts = np.flatnonzero(np.diff(true.items, prepend=-1))
        weights = true.others % CHECK_MODULUS + 1
        terms = np.ones(len(weights)), weights * true.co_raters, weights * true.sum_sq_diff
        sums = np.column_stack([true.items[starts], *(np.add.reduceat(t, starts) for t in terms)])
        found = quick.run(self._connection, sql("queries/pair_sums"), modulus=CHECK_MODULUS, **span)
        return sums.max() < 2**40 and np.array_equal(found.fetchall(), sums)

    def _counted(self, blocks: Iterator[Pairs], progress: Progress) -> Iterator[Pairs]:
        """The blocks that hold any pair."""
        last = self._connection.scalar(select(func.max(item_keys.c.item_key))) or 0
        for block in blocks:
            if len(block.keys):
                yield block
                progress("Pairing items", int(block.keys[-1] >> 32), last)


def _differences(true: Pairs, found: Pairs) -> int:
    mine: Any = slice(None)
    theirs: Any = slice(None)
    if not np.array_equal(true.keys, found.keys):
        _, mine, theirs = np.intersect1d(true.keys, found.keys, True, return_indices=True)
    true_too, found_too = true.take(mine), found.take(theirs)
    # The triggers add and subtract, so their sums differ in the last digits.
    close = np.isclose(true_too.sum_sq_diff, found_too.sum_sq_diff, rtol=1e-9, atol=1e-9)
    same = int(np.sum(close & (true_too.co_raters == found_too.co_raters)))
    return len(true.keys) + len(found.keys) - len(true_too.keys) - same
