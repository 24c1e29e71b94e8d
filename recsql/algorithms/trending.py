"""The baseline wherever there are times. The database has it in SQL, always current."""

from dataclasses import dataclass, replace

import numpy as np

from recsql.core.baseline import baseline
from recsql.core.dataset import Dataset
from recsql.core.shapes import Factors
from recsql.core.trend import HALF_LIFE, recent
from recsql.fitting.settings import Days
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class Trending:
    """Rank items by how often people have lately shown interest in them.

    score(u, i) = the sum over days of i's people that day * about 2 ** -(its age / half_life)

    Guests count. Amounts and repeats within a day do not: one wholesale order is no trend, and nor
    are one visitor's clicks. A rated item with no recent activity scores 0. Ties go to more
    ratings, so without times the list is that of `popular`.
    """

    half_life: Days = HALF_LIFE
    repeats: bool = False

    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> Factors:
        scores = recent(ratings, self.half_life)
        scores = np.where((scores > 0) | (ratings.item_counts > 0), scores, np.nan)
        return replace(baseline(ratings, scores, predicts_ratings=False), repeats=self.repeats)
