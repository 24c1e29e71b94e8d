"""A ranking by a model in memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from recsql.core.ratings import Indices, Mask
from recsql.pipeline.batch import Entry, Ranking

if TYPE_CHECKING:
    from recsql.core.scoring import Scorer


class ItemNames(NamedTuple):
    """Translates between the item numbers of arrays and the ids of lists."""

    ids: Sequence[str]  # by number
    numbers: Mapping[str, int]  # by id
    titles_of: Callable[[list[str]], Mapping[str, str]]


@dataclass(eq=False)
class ArrayRanking(Ranking):
    name: str
    scorer: Scorer
    users: Indices  # the scorer's number for the owner of each list, ascending
    allowed: Mask | None  # by item number; None for all
    items: ItemNames
    baseline: str | None = None

    is_batched = True

    def best(self, positions: Sequence[int], n: int) -> list[list[Entry]]:
        users = self.users if len(positions) == len(self.users) else self.users[[*positions]]
        found = self.scorer.lists(users, n, self.allowed)
        ids = [*map(self.items.ids.__getitem__, found.items.tolist())]
        titles = map(self.items.titles_of(ids).get, ids)
        entries = [*zip(ids, found.scores.tolist(), titles, found.support.tolist(), strict=True)]
        starts = np.searchsorted(found.users, users).tolist()
        return [entries[start:end] for start, end in pairwise([*starts, len(entries)])]

    def contributions(self, position: int, item_id: str) -> Mapping[str, float]:
        from recsql.core.contributions import contributions

        user, item = int(self.users[position]), self.items.numbers[item_id]
        found = contributions(self.scorer.shape, user, item)
        return {self.items.ids[source]: value for source, value in found.items()}
