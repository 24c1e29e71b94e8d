"""The prediction that knows only the user."""

from dataclasses import dataclass

import numpy as np

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.shapes import Factors
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class UserMean:
    """Predict the mean rating of the user.

    score(u, i) = the mean of r(u, j) over the items j that u has rated now

    Trains on ratings, only to learn their mean, which is the score for a user with none. The
    scores of one user all tie, so lists come out in order of popularity.
    """

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        mean = float(ratings.values.mean())
        return baseline(ratings, np.zeros(ratings.n_items), mean=mean, damping=0.0)
