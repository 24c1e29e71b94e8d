"""Ratings and models as arrays, for training and for scoring in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, func, select

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Indices
from recsql.core.shapes import Member, Model
from recsql.core.trend import lift
from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.cut import Cut
from recsql.store.base import bulk, quick
from recsql.store.base.schema import item_keys, state, user_keys
from recsql.store.items import catalogue
from recsql.store.log import load_log
from recsql.store.models import load_model, save_model
from recsql.store.ratings import packing
from recsql.store.ratings.numbering import Numbering, Snapshot
from recsql.store.ratings.rating_table import Rated, RatingTable

_CUTTING = select(state.c.neighbors, state.c.totalled)


@dataclass
class Arrays:
    _connection: Connection

    def snapshot(self, timed: bool = True) -> Snapshot:
        """The whole dataset. A caller that reads no time may leave out the log."""
        connection = self._connection
        users, items = Numbering.of(connection, user_keys), self.items()
        log, users = load_log.load(connection, users, items) if timed else (Log.empty(), users)
        users_of, items_of, values, times = packing.all_ratings(connection)
        rows, columns = users.of_keys(users_of), items.of_keys(items_of)
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        data = Dataset(
            rows[order],
            columns[order],
            values[order],
            len(users),
            len(items),
            times[order],
            user_ids=users.ids,
            item_ids=items.ids,
            log=log,
            totalled=bool(connection.scalar(select(state.c.totalled))),
            neighbors=connection.scalar(select(state.c.neighbors).filter_by(pairs_cut=True)),
            titles=catalogue.titles_of(connection),
            item_tags=self.item_tags(items),
        )
        changes = select(state.c.changes, state.c.catalogue_changes + state.c.log_changes)
        return Snapshot(data, users, items, *connection.execute(changes).one())

    def items(self) -> Numbering:
        return Numbering.of(self._connection, item_keys)

    def item_tags(self, items: Numbering) -> Indices:
        """Rows of an item's number and a tag's, in order."""
        numbered = quick.run(self._connection, sql("queries/numbered_tags"))
        tagged, tags = bulk.columns_of(numbered, "ii")
        rows = np.column_stack([items.of_keys(tagged), tags])
        return rows[np.lexsort(rows.T[::-1])]

    def triples(self) -> Triples:
        """The ratings under their keys."""
        return Triples(*packing.all_ratings(self._connection)[:3])

    def item_key_end(self) -> int:
        """One more than the largest item key."""
        return (self._connection.scalar(select(func.max(item_keys.c.item_key))) or 0) + 1

    def stored_pairs(self, first: int = 0, last: int = 2**31) -> Pairs:
        """Those of the items in a range of keys."""
        rows = quick.run(self._connection, sql("queries/stored_pairs"), first=first, last=last)
        return Pairs(*bulk.columns_of(rows, "qid"))

    def numbered_pairs(self, items: Numbering, keys: Sequence[int] | None = None) -> Pairs:
        """The stored pairs of all items, or of those with these keys, under the items' numbers."""
        parts = [self.stored_pairs(key, key) for key in keys] if keys else [self.stored_pairs()]
        found = Pairs.joined(parts)
        numbers = items.of_keys(found.items).astype(np.int64) << 32 | items.of_keys(found.others)
        return found._replace(keys=numbers).take(np.argsort(numbers))

    def cut(self, ratings: Triples) -> Cut:
        """The rule that chooses the strongest pairs of these ratings, which are under keys."""
        items, lifts = self.items(), None
        numbers = items.of_keys(np.arange(self.item_key_end()))
        neighbors, totalled = self._connection.execute(_CUTTING).one()
        if totalled:
            lifts = lift(self.snapshot().data)[numbers]
        # Keys that no item has come last.
        numbers[numbers < 0] = np.arange(len(items), len(numbers))
        return Cut.of(ratings, neighbors, numbers, lifts)

    def with_progress(self, blocks: Iterator[Pairs], progress: Progress) -> Iterator[Pairs]:
        """The blocks that hold any pair."""
        last = self.item_key_end() - 1
        for block in blocks:
            if len(block.keys):
                yield block
                progress("Pairing items", int(block.keys[-1] >> 32), last)

    def profile(self, user_key: int, given: Sequence[Rated] | None) -> packing.Columns:
        """The item keys, values and times of the ratings that are given, or else the user's."""
        rated = packing.ratings_of(self._connection, user_key) if given is None else None
        if rated is None:
            rows = RatingTable(self._connection).of_user(user_key) if given is None else given
            rated = np.array([*rows], packing.RATED)
        return rated["item_key"], rated["rating"], rated["rated_at"]

    def save_model(
        self,
        model: Model,
        trained_on: Snapshot,
        name: str,
        spec: str,
        seed: int,
        members: list[str],
    ) -> None:
        """In place of any other of its name. `members` names those of a blend."""
        save_model.save(self._connection, model, trained_on, name, spec, seed, members)

    def load_model(
        self,
        key: int,
        users: Numbering | None,
        items: Numbering,
        built_in: Callable[[str], Member],
    ) -> Model:
        """A stored model over these users and items. With no `users`, it has one, who is untrained.

        `built_in` makes a built-in model, given its name, since the file holds none as such.
        """
        users = Numbering.of_one(0) if users is None else users
        return load_model.load(self._connection, key, users, items, built_in)
