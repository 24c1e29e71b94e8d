"""Weighted Slope One (Lemire and Maclachlan, 2005)."""

from dataclasses import dataclass

import numpy as np

from recsql.core.ratings import Ratings
from recsql.core.shapes import ItemWeights
from recsql.fitting.neighbor_search import nearest
from recsql.fitting.settings import Count
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class SlopeOne:
    """Predict from how much higher an item is usually rated than each one the user rated.

    score(u, i) = sum(c(i, j) * (r(u, j) + dev(i, j))) / sum(c(i, j)), over u's items j

    dev(i, j) is the mean of r(v, i) - r(v, j) over the c(i, j) users who rated both. Trains on
    ratings; on likes every score ties. An item paired with nothing the user rated has no score.
    """

    k: Count = 150  # each item i keeps the k items j with most co-raters

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> ItemWeights:
        found = nearest(ratings, ratings.values, "items", "count", self.k, progress)
        by_rated_item = found._replace(owners=found.neighbors, neighbors=found.owners).sorted()
        return ItemWeights(
            **by_rated_item.matrix(),
            offsets=by_rated_item.gaps,
            item_bias=np.zeros(ratings.n_items),
            shrink=0.0,
            predicts_ratings=True,
        )
