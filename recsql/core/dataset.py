"""All that `train`, `evaluate` and `tune` learn from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recsql.core.log import Log
from recsql.core.ratings import Indices, Mask, Ratings


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Ratings):
    """The ratings and their times, with what else is known of the users and items.

    `select` keeps all of that, so a training part is a `Dataset` too.
    """

    user_ids: Sequence[str] = ()  # by number
    item_ids: Sequence[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # by item id
    item_tags: Indices = field(default_factory=lambda: np.empty((0, 2), np.int32))  # (item, tag)
    log: Log = field(default_factory=Log.empty)
    totalled: bool = False  # whether the ratings are the log's totals, and not stars
    neighbors: int | None = None  # the pairs that each item keeps in `affinity`; None for all

    def user_id(self, user: int) -> str:
        return self.user_ids[user] if self.user_ids else str(user)

    def item_id(self, item: int) -> str:
        return self.item_ids[item] if self.item_ids else str(item)

    def totalling(self, log: Log) -> Dataset:
        """The same users and items, with another log and its totals as the ratings."""
        totals = log.totals(self.n_users, self.n_items)
        return replace(self, **vars(totals), log=log, totalled=True)

    def without(self, hidden: Mask) -> Dataset:
        """All but these ratings, with no trace of their pairs left in the log."""
        _, behind = self.select(hidden).find(self.log.users, self.log.items)
        return replace(self.select(~hidden), log=self.log.select(~behind))
