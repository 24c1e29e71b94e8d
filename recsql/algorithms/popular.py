"""The ranking baseline, and the list for users about whom nothing is known."""

from dataclasses import dataclass, replace

import numpy as np

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.shapes import Factors
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class Popular:
    """Rank items by how many people rated them.

    score(u, i) = the number of ratings of i

    Trains on all rated items, whatever the rating. An item that nobody rated has no score.
    """

    repeats: bool = False

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        counts = np.where(ratings.item_counts > 0, ratings.item_counts, np.nan)
        return replace(baseline(ratings, counts, predicts_ratings=False), repeats=self.repeats)
