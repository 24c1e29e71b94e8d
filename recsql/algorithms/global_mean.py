"""The prediction that knows nothing of the user or the item."""

from dataclasses import dataclass

import numpy as np

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.shapes import Factors
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class GlobalMean:
    """Predict the mean of all ratings.

    score(u, i) = mean

    Trains on ratings. Every pair has this score, so lists come out in order of popularity.
    """

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        return baseline(ratings, np.zeros(ratings.n_items), mean=float(ratings.values.mean()))
