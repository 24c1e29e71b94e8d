"""The prediction that knows only the item."""

from dataclasses import dataclass

import numpy as np

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.residuals import damped_means
from recsql.core.shapes import Factors
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class ItemMean:
    """Predict the mean rating of the item.

    score(u, i) = the mean of r(v, i) over the users v who rated i

    Trains on ratings. An item that nobody rated has no score.
    """

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        means = damped_means(ratings.items, ratings.values, ratings.n_items)
        return baseline(ratings, np.where(ratings.item_counts > 0, means, np.nan))
