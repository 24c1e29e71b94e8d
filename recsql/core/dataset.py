"""All that `train`, `evaluate` and `tune` learn from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recsql.core.log import Log
from recsql.core.ratings import Indices, Mask, Ratings


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Ratings):
    """The ratings and their times, with the ids, titles, tags and log that go with them.

    `select` keeps all of those, so a training split is a `Dataset` too.
    """

    user_ids: Sequence[str] = ()  # by number
    item_ids: Sequence[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # by item id
    item_tags: Indices = field(default_factory=lambda: np.empty((0, 2), np.int32))  # (item, tag)
    log: Log = field(default_factory=Log.empty)
    totalled: bool = False  # whether the ratings are the log's totals, and not stars
    neighbors: int | None = None  # the item pairs that `affinity` keeps per item; None for all

    def user_id(self, user: int) -> str:
        return self.user_ids[user] if self.user_ids else str(user)

    def item_id(self, item: int) -> str:
        return self.item_ids[item] if self.item_ids else str(item)

    def totalling(self, log: Log) -> Dataset:
        """A dataset of the same users and items, whose ratings are the totals of the given log."""
        totals = log.totals(self.n_users, self.n_items)
        return replace(self, **vars(totals), log=log, totalled=True)

    def without(self, hidden: Mask) -> Dataset:
        """The dataset without the `hidden` ratings, or any event of their user-item pairs."""
        _, hidden_events = self.select(hidden).find(self.log.users, self.log.items)
        return replace(self.select(~hidden), log=self.log.select(~hidden_events))
