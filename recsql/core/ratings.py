"""The ratings matrix that algorithms train on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from recsql.core.size import Size

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Offsets = NDArray[np.int64]
Mask = NDArray[np.bool_]


def starts_of(rows: Indices, n_rows: int) -> Offsets:
    """The CSR row offsets (SciPy's `indptr`) of entries that belong to these rows."""
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=n_rows))])


@dataclass(frozen=True, eq=False)
class Ratings:
    """Ratings sorted by user, then item, with each user-item pair at most once.

    Users and items are numbered from 0 in id order, so the lower number wins a tie. Some may
    have no rating here: those seen only in a test split, and items with only a title or tags.
    A stored 0 is an ordinary rating.
    """

    users: Indices
    items: Indices
    values: Floats
    n_users: int
    n_items: int
    times: Floats | None = None  # Unix seconds; NaN where a rating has none

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def starts(self) -> Offsets:
        """User u's ratings are those from `starts[u]` up to `starts[u + 1]`."""
        return starts_of(self.users, self.n_users)

    @cached_property
    def user_counts(self) -> Offsets:
        return np.diff(self.starts)

    @cached_property
    def item_counts(self) -> Offsets:
        return np.bincount(self.items, minlength=self.n_items)

    @property
    def stamps(self) -> Floats:
        """`times`, or an array of NaN if that is None."""
        return np.full(len(self), np.nan) if self.times is None else self.times

    def find(self, users: Indices, items: Indices) -> tuple[Offsets, Mask]:
        """The index of each user-item pair among the ratings, and whether it was found."""
        keys = np.append(self.users.astype(np.int64) << 32 | self.items, np.iinfo(np.int64).max)
        wanted = users.astype(np.int64) << 32 | items
        place = np.searchsorted(keys, wanted)
        return np.minimum(place, len(self) - 1), keys[place] == wanted

    def first(self, count: int, *keys: Floats) -> Mask:
        """Marks each user's first `count` ratings, when they are sorted by the keys.

        Each key sorts highest first and NaN last. Ties go to the lower item number.
        """
        order = np.lexsort([*np.negative(keys[::-1]), self.users])
        first = np.zeros(len(self), bool)
        first[order] = np.arange(len(self)) - self.starts[self.users] < count
        return first

    @property
    def size(self) -> Size:
        joined_rows = int(self.user_counts @ self.user_counts)
        return Size(len(self), int(np.count_nonzero(self.item_counts)), joined_rows)

    def select(self, keep: Mask) -> Self:
        """The ratings where `keep` is true, over the same users and items."""
        return replace(
            self,
            users=self.users[keep],
            items=self.items[keep],
            values=self.values[keep],
            times=None if self.times is None else self.times[keep],
        )

    def of_user(self, user: int) -> Ratings:
        """One user's ratings, as a matrix whose only user has the number 0."""
        own = slice(self.starts[user], self.starts[user + 1])
        items, times = self.items[own], None if self.times is None else self.times[own]
        return Ratings(np.zeros_like(items), items, self.values[own], 1, self.n_items, times)

    def matrix(self, values: NDArray[np.floating] | None = None) -> csr_array:
        """A users x items CSR matrix of the ratings, or of `values`, which has one per rating."""
        from scipy.sparse import csr_array

        data = self.values if values is None else values
        return csr_array((data, self.items, self.starts), shape=(self.n_users, self.n_items))
