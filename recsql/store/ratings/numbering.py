"""From the file's ids and keys to the numbers that users and items have in arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, select

from recsql.core.dataset import Dataset
from recsql.core.ratings import Indices


@dataclass(frozen=True, eq=False)
class Numbering:
    """Numbers follow the order of the ids, so they do not depend on how the ratings arrived."""

    ids: list[str]
    keys: Indices

    @classmethod
    def of(cls, connection: Connection, table: Table) -> Self:
        key, id_, *_ = table.c
        rows = connection.execute(select(id_, key).order_by(table.c.id_order, id_)).all()
        return cls([row[0] for row in rows], np.array([row[1] for row in rows], np.int32))

    @classmethod
    def of_one(cls, key: int) -> Self:
        return cls([""], np.array([key], np.int32))

    def __len__(self) -> int:
        return len(self.ids)

    def extended(self, ids: list[str]) -> Self:
        """With more numbers at the end, for ids that have no key."""
        return type(self)([*self.ids, *ids], np.append(self.keys, np.zeros(len(ids), np.int32)))

    @cached_property
    def of_id(self) -> dict[str, int]:
        return {id_: number for number, id_ in enumerate(self.ids)}

    @cached_property
    def _of_key(self) -> Indices:
        numbers = np.full(self.keys.max(initial=0) + 2, -1, np.int32)
        numbers[self.keys] = np.arange(len(self.keys))
        return numbers

    def of_keys(self, keys: NDArray[Any]) -> Indices:
        """The number of each key, or -1 for one that has none."""
        return self._of_key.take(keys, mode="clip")

    def ids_of(self, numbers: Indices) -> list[str]:
        return [self.ids[number] for number in numbers.tolist()]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A dataset, with what it takes to store a model of it."""

    data: Dataset
    users: Numbering
    items: Numbering
    changes: int  # the count of all changes so far, which tells whether this is still current
    other_changes: int  # the same for the log and the catalogue
