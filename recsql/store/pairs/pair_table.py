"""Builds the stored pairs from the ratings.

The table is *whole* if it holds every row of `item_pairs`, and *cut* if it holds only each item's
strongest. A cut table is not symmetric: it may hold (A, B) without (B, A).
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from sqlalchemy import Connection

from recsql.core.size import Size
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import call, option
from recsql.resources import sql
from recsql.rows import RebuildSummary
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.crawled import Crawled
from recsql.selfjoin.cut import Cut
from recsql.selfjoin.engine import Engine
from recsql.store.base import bulk, definitions, quick
from recsql.store.base.large_writes import without_wiping
from recsql.store.base.schema import pairs, state
from recsql.store.log.events import EventTable
from recsql.store.pairs import pair_check, pair_state
from recsql.store.pairs.pair_arrays import PairArrays
from recsql.store.ratings import derived

ROW_BYTES = 25
BY_SIZE = Engine()


class Join(NamedTuple):
    """A self-join under way."""

    engine: str | None  # None if no pairs are to be stored
    blocks: Iterator[Pairs] | None  # None if SQLite is to store them all itself
    cut: bool = False


@dataclass
class PairTable:
    _connection: Connection

    def set_limit(self, max_pairs: int | None = None, neighbors: int | None = None) -> None:
        """Store new limits. They take effect when the pairs are next chosen or rebuilt."""
        for name, value, least in ("max_pairs", max_pairs, 0), ("neighbors", neighbors, 1):
            if value is None:
                continue
            if not (isinstance(value, Integral) and least <= int(value) < 2**63):
                raise InputError(f"{option(name)} cannot be {value}. Give {least} or more.")
            if_changed = state.update().where(state.c[name] != int(value))
            self._connection.execute(if_changed.values({name: int(value), "pairs_chosen": None}))

    def replace(self, progress: Progress, engine: Engine = BY_SIZE) -> RebuildSummary:
        """Replace the stored pairs with as many as the limits allow."""
        with self.joining(derived.size(self._connection), engine) as join:
            return self.store(join, progress)

    @contextmanager
    def joining(
        self, size: Size, engine: Engine = BY_SIZE, ratings: Triples | None = None
    ) -> Iterator[Join]:
        """Delete the stored pairs and start the self-join, of `ratings` or else the stored ones."""
        connection = self._connection
        with without_wiping(connection):
            connection.execute(pairs.delete())
        limits = pair_state.read(connection)
        if not limits.max_pairs:
            yield Join(None, None)
            return
        cut = not size.fits(limits.max_pairs)
        rows = size.most_rows(limits.neighbors if cut else None)
        remedy = f"Free some, or pass {option('max_pairs', 0)} to store no pairs."
        bulk.require_space(connection, rows * ROW_BYTES, remedy)
        name, arrays = engine.name_for(size, cut), PairArrays(connection)
        if not cut and (name == "sqlite" or not size.ratings):
            yield Join(name, None)
        elif not cut:
            with engine.item_pairs(ratings or arrays.triples()) as blocks:
                yield Join(name, blocks)
        elif ratings and EventTable(connection).are_totalled():
            # The lifts are read from the file, so this join waits until the ratings are stored.
            yield Join(name, self._strongest_later(engine, ratings), cut)
        else:
            with self._strongest(engine, ratings or arrays.triples()) as blocks:
                yield Join(name, blocks, cut)

    def store(self, join: Join, progress: Progress) -> RebuildSummary:
        connection, rows = self._connection, 0
        if join.blocks is not None:
            for block in PairArrays(connection).with_progress(join.blocks, progress):
                sides = {"item_key": block.items, "other_key": block.others}
                sums = {"co_raters": block.co_raters, "sum_sq_diff": block.sum_sq_diff}
                bulk.insert(connection, pairs, **sides, **sums)
                rows += len(block.keys)
        elif join.engine:
            rows = connection.exec_driver_sql(sql("pairs/store_pairs")).rowcount
        if join.cut:
            quick.run(connection, sql("pairs/mark_full_items"), first=0, last=2**31)
        now = {"pairs_chosen": pair_state.ALL_CHANGES, "choice_token": None}
        connection.execute(
            state.update().values(pairs_stored=bool(join.engine), pairs_cut=join.cut, **now)
        )
        definitions.create(connection)
        count = rows if join.cut else rows // 2
        return RebuildSummary(count if join.engine else None, join.engine, [])

    def check(self, progress: Progress) -> str | None:
        """What differs from `ratings` and `item_pairs`, if anything does."""
        return pair_check.fault(self._connection, progress)

    def most_rows(self) -> int:
        """An upper bound on the number of stored rows."""
        found = pair_state.read(self._connection)
        return derived.size(self._connection).most_rows(
            found.neighbors if found.pairs_cut else None
        )

    def notes(self) -> list[str]:
        """If some pairs are not stored, a note that says which are, and how to store more."""
        found = pair_state.read(self._connection)
        if not found.max_pairs:
            return [f"No item pairs are stored ({option('max_pairs', 0)})."]
        if not found.pairs_stored:
            return [f"No item pairs are stored. For each item's strongest, run {call('rebuild')}."]
        if not found.pairs_cut:
            return []
        most = derived.size(self._connection).most_pairs
        return [
            f"Each item keeps its {found.neighbors:,} strongest pairs. For more, raise "
            f"{option('neighbors')}; for all, raise {option('max_pairs')} to {most:,}."
        ]

    @contextmanager
    def _strongest(self, engine: Engine, ratings: Triples) -> Iterator[Iterator[Pairs]]:
        cut = PairArrays(self._connection).cut(ratings)
        crawled = Crawled(ratings, len(cut.raters))
        if engine.name == "sqlite":
            yield map(crawled.added_to, self._strongest_by_sqlite(cut, crawled))
        else:
            with engine.strongest(crawled.rest, cut) as blocks:
                yield map(crawled.added_to, blocks)

    def _strongest_later(self, engine: Engine, ratings: Triples) -> Iterator[Pairs]:
        with self._strongest(engine, ratings) as blocks:
            yield from blocks

    def _strongest_by_sqlite(self, cut: Cut, crawled: Crawled) -> Iterator[Pairs]:
        for key in cut.raters.nonzero()[0].tolist():
            rows = quick.run(self._connection, sql("pairs/pairs_of_item"), item_key=key)
            found = crawled.taken_from(Pairs(*bulk.columns_of(rows, "qid")))
            yield cut.kept(found.take(found.co_raters.nonzero()[0]))
