"""The rule by which each item keeps only its strongest pairs."""

from typing import NamedTuple, Self

import numpy as np

from recsql.core.affinity import Scale, is_evidence, weight
from recsql.core.crawlers import by_crawlers
from recsql.core.ratings import Floats, Indices
from recsql.selfjoin import Pairs, Triples


class Cut(NamedTuple):
    """Each item keeps its `neighbors` strongest pairs. A tie goes to the other item's lower id.

    A pair's strength is `affinity`'s weight times the other item's lift (its recent trend). It
    is rounded to float32, so that the order in which an engine adds does not decide a tie.
    Crawlers play no part in the choice, so an engine is given the ratings without theirs.
    """

    neighbors: int
    scale: Scale
    raters: Floats  # by item
    lifts: Floats
    id_places: Indices  # each item's place in the order of the ids

    @classmethod
    def of(cls, ratings: Triples, neighbors: int, id_places: Indices, lifts: Floats | None) -> Self:
        n_items = len(id_places)
        return cls(
            min(neighbors, n_items),
            Scale.of(ratings.user_id, ratings.rating),
            raters_of(ratings, n_items),
            np.ones(n_items) if lifts is None else lifts,
            id_places,
        )

    def kept(self, pairs: Pairs) -> Pairs:
        """The rows to keep, of a block that must hold all the pairs of each of its items."""
        items, others = pairs.items, pairs.others
        strength = (weights(pairs, self.raters, self.scale) * self.lifts[others]).astype(np.float32)
        order = np.lexsort((self.id_places[others], -strength, items))
        places = np.arange(len(items)) - np.searchsorted(items, items)
        return pairs.take(np.sort(order[places < self.neighbors]))


def raters_of(ratings: Triples, n_items: int) -> Floats:
    """How many users have rated each item, not counting crawlers."""
    counted = ~by_crawlers(ratings.user_id, ratings.item_id)
    return np.bincount(ratings.item_id, counted, n_items).astype(float)


def weights(pairs: Pairs, raters: Floats, scale: Scale) -> Floats:
    """`affinity`'s weight of each pair, given each item's number of raters."""
    of_source, of_item = raters[pairs.items], raters[pairs.others]
    c = pairs.co_raters
    with np.errstate(invalid="ignore"):  # a pair that only crawlers made has no co-rater left
        found: Floats = weight(c, pairs.sum_sq_diff, of_source, of_item, scale.variance)
    return np.where((c > 0) & is_evidence(c, of_source, scale.few_raters), found, 0)
