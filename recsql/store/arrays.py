"""Ratings and models as arrays, for training and for scoring in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from recsql.core.ratings import Indices
from recsql.core.shapes import Member, Model
from recsql.selfjoin import Pairs
from recsql.store import dataset
from recsql.store.base.schema import item_keys
from recsql.store.models import load_model, save_model
from recsql.store.pairs.pair_arrays import PairArrays
from recsql.store.ratings import packing
from recsql.store.ratings.numbering import Numbering, Snapshot
from recsql.store.ratings.rating_table import Rated


@dataclass
class Arrays:
    _connection: Connection

    def snapshot(self, timed: bool = True) -> Snapshot:
        return dataset.snapshot(self._connection, timed)

    def items(self) -> Numbering:
        return Numbering.of(self._connection, item_keys)

    def item_tags(self, items: Numbering) -> Indices:
        return dataset.item_tags(self._connection, items)

    def numbered_pairs(self, items: Numbering, keys: Sequence[int] | None = None) -> Pairs:
        return PairArrays(self._connection).numbered_pairs(items, keys)

    def profile(self, user_key: int, given: Sequence[Rated] | None) -> packing.Columns:
        """The item keys, values and times of the given ratings or, with None, of the user's."""
        if given is None:
            return packing.ratings_of(self._connection, user_key)
        return packing.as_columns(given)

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
