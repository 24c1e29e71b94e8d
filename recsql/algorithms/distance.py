"""The built-in model for the contest's sizes, as arrays. `sql/score/` has it in SQL."""

from dataclasses import dataclass

import numpy as np

from recsql.core.ratings import Ratings
from recsql.core.shapes import Similarities
from recsql.fitting.pair_weights import WHOLE, Scope, pair_weights
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class Distance:
    """Average a user's ratings, weighted by how close each item's ratings are to the target's.

    S(i, j) = 1 / (1 + sum((r(v, i) - r(v, j)) ** 2)), over the users v who rated both
    score(u, i) = sum(S(i, j) * r(u, j)) / sum(S(i, j)), over the items j that u rated

    It uses all ratings. An item that shares no rater with any of u's gets no score.
    """

    def fit(
        self, ratings: Ratings, seed: int = 0, progress: Progress = silent, scope: Scope = WHOLE
    ) -> Similarities:
        return Similarities(
            **pair_weights(ratings, lambda pairs: 1 / (1 + pairs.sum_sq_diff), scope),
            item_bias=np.zeros(ratings.n_items),
            shrink=0.0,
            predicts_ratings=True,
        )
