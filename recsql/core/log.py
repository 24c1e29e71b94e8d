"""The log of events as arrays, and the ratings that are its totals."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from recsql.core.ratings import Floats, Indices, Mask, Ratings

ZERO_TOLERANCE = 1e-9  # a total up to this is treated as 0, since it may be rounding error


@dataclass(frozen=True, eq=False)
class Log:
    """The events that have an item, in the order in which they were stored."""

    users: Indices  # -1 for a guest
    items: Indices
    worth: Floats  # the kind's weight times the amount
    times: Floats  # Unix seconds; NaN where an event has none
    baskets: Indices  # numbered from 0; -1 where an event has none

    @classmethod
    def empty(cls) -> Log:
        numbers, floats = np.empty(0, np.int32), np.empty(0)
        return cls(numbers, numbers, floats, floats, numbers)

    def __len__(self) -> int:
        return len(self.items)

    def select(self, keep: Mask) -> Log:
        return Log(*(getattr(self, field.name)[keep] for field in fields(self)))

    def totals(self, n_users: int, n_items: int) -> Ratings:
        """A rating for each user-item pair with a positive total, at its last event's time."""
        known = np.flatnonzero(self.users >= 0)
        pairs = self.users[known].astype(np.int64) << 32 | self.items[known]
        order = np.argsort(pairs)
        pairs, order = pairs[order], known[order]
        starts = np.flatnonzero(np.diff(pairs, prepend=-1))
        sums = np.add.reduceat(self.worth[order], starts)
        latest = np.fmax.reduceat(self.times[order], starts)
        users, items = self.users[order[starts]], self.items[order[starts]]
        return Ratings(users, items, sums, n_users, n_items, latest).select(sums > ZERO_TOLERANCE)
