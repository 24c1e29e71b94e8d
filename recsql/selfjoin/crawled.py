"""The part of each item pair's sums that comes from crawlers (see `core/crawlers.py`).

The stored sums include it, so that they equal `item_pairs`. The choice of the strongest pairs and
the `affinity` model leave it out.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from recsql.core.crawlers import by_crawlers
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.cut import Cut

if TYPE_CHECKING:
    from recsql.selfjoin.by_item import ItemJoin


def strongest(ratings: Triples, cut: Cut) -> Iterator[Pairs]:
    """The rows that the cut keeps, in key order: chosen without crawlers, but summed with them."""
    from recsql.selfjoin.by_item import ItemJoin

    crawled = Crawled(ratings, len(cut.raters))
    return map(crawled.added_to, ItemJoin(crawled.rest, len(cut.raters)).strongest(cut))


class Crawled:
    """Splits ratings into those by crawlers and the `rest`."""

    def __init__(self, ratings: Triples, n_items: int) -> None:
        crawled = by_crawlers(ratings.user_id, ratings.item_id)
        self._any, self._n_items = bool(crawled.any()), n_items
        self._ratings = Triples._make(column[crawled] for column in ratings)
        self.rest = Triples._make(each[~crawled] for each in ratings) if self._any else ratings

    def added_to(self, pairs: Pairs) -> Pairs:
        """Given sums over the `rest`, the sums over all the ratings."""
        if not self._any:
            return pairs
        own = self._join.sums(pairs.keys)
        return Pairs(
            pairs.keys, pairs.co_raters + own.co_raters, pairs.sum_sq_diff + own.sum_sq_diff
        )

    def taken_from(self, pairs: Pairs) -> Pairs:
        """The reverse. A pair that only crawlers made is left with no co-rater."""
        if not self._any:
            return pairs
        own = self._join.sums(pairs.keys)
        sums = np.maximum(pairs.sum_sq_diff - own.sum_sq_diff, 0)
        return Pairs(pairs.keys, pairs.co_raters - own.co_raters, sums)

    @cached_property
    def _join(self) -> "ItemJoin":
        from recsql.selfjoin.by_item import ItemJoin  # Numba takes a while to load

        return ItemJoin(self._ratings, self._n_items)
