"""Rows of the table `events` as arrays, for comparing an import with the stored log."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsql.core.ratings import Indices

TEXT_COLUMNS = ("user_id", "item_id", "kind", "basket_id", "event_id", "sources")


class Vocabulary:
    """Gives each distinct text of a column a code, from 0. NULL has the code -1."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self._initial_texts = texts

    @cached_property
    def _codes(self) -> dict[str | None, int]:
        """Built on first use, because the first import into a file never needs it."""
        known = zip([None, *self._initial_texts], count(-1))
        return defaultdict(count(len(self._initial_texts)).__next__, known)

    @property
    def texts(self) -> list[Any]:
        """In the order of their codes."""
        return [*self._codes][1:] if "_codes" in vars(self) else [*self._initial_texts]

    def encode(self, values: Sequence[str | None]) -> Indices:
        return np.fromiter(map(self._codes.__getitem__, values), np.int32, len(values))

    def decode(self, codes: Indices, null: object = None) -> NDArray[Any]:
        return np.array([*self.texts, null], object)[codes]


@dataclass(frozen=True, eq=False)
class EventArrays:
    """An array for each column. Two sets of events must share `vocabularies` to be compared."""

    columns: Mapping[str, NDArray[Any]]  # text as codes; a missing time as NaN
    vocabularies: Mapping[str, Vocabulary]

    def __len__(self) -> int:
        return len(self["amount"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def select(self, rows: NDArray[Any] | slice) -> EventArrays:
        return replace(self, columns={name: each[rows] for name, each in self.columns.items()})

    def with_columns(self, **columns: NDArray[Any]) -> EventArrays:
        return replace(self, columns={**self.columns, **columns})

    def distinct(self, column: str) -> list[str]:
        """The texts that occur in a column."""
        codes = np.unique(self[column])
        return self.vocabularies[column].decode(codes[codes >= 0]).tolist()

    def equals(self, other: EventArrays) -> bool:
        """Whether both hold the same rows in the same order."""
        return all(np.array_equal(self[name], other[name], equal_nan=True) for name in self.columns)
