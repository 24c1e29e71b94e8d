"""The input and the stored output of the self-join, as arrays under the file's keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, func, select

from recsql.core.trend import lift
from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.cut import Cut
from recsql.store import dataset
from recsql.store.base import bulk, quick
from recsql.store.base.schema import item_keys, state
from recsql.store.ratings import packing
from recsql.store.ratings.numbering import Numbering

_CUTTING = select(state.c.neighbors, state.c.totalled)


@dataclass
class PairArrays:
    _connection: Connection

    def triples(self) -> Triples:
        """The ratings under their keys."""
        return Triples(*packing.all_ratings(self._connection)[:3])

    def item_key_end(self) -> int:
        """One more than the largest item key."""
        return (self._connection.scalar(select(func.max(item_keys.c.item_key))) or 0) + 1

    def stored_pairs(self, first: int = 0, last: int = 2**31) -> Pairs:
        """The stored rows of the items in a range of keys."""
        rows = quick.run(self._connection, sql("pairs/stored_pairs"), first=first, last=last)
        return Pairs(*bulk.columns_of(rows, "qid"))

    def numbered_pairs(self, items: Numbering, keys: Sequence[int] | None = None) -> Pairs:
        """The stored pairs of all items, or of those with these keys, under the items' numbers."""
        parts = [self.stored_pairs(key, key) for key in keys] if keys else [self.stored_pairs()]
        found = Pairs.joined(parts)
        numbers = items.of_keys(found.items).astype(np.int64) << 32 | items.of_keys(found.others)
        return found._replace(keys=numbers).take(np.argsort(numbers))

    def cut(self, ratings: Triples) -> Cut:
        """The rule for choosing the strongest pairs of these ratings, whose items are keys."""
        items, lifts = Numbering.of(self._connection, item_keys), None
        numbers = items.of_keys(np.arange(self.item_key_end()))
        neighbors, totalled = self._connection.execute(_CUTTING).one()
        if totalled:
            lifts = lift(dataset.snapshot(self._connection).data)[numbers]
        # Keys that no item has come last.
        numbers[numbers < 0] = np.arange(len(items), len(numbers))
        return Cut.of(ratings, neighbors, numbers, lifts)

    def with_progress(self, blocks: Iterator[Pairs], progress: Progress) -> Iterator[Pairs]:
        """The blocks that are not empty. Progress is reported after each."""
        last = self.item_key_end() - 1
        for block in blocks:
            if len(block.keys):
                yield block
                progress("Pairing items", int(block.keys[-1] >> 32), last)
