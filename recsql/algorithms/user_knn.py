"""User-based nearest neighbors."""

from dataclasses import dataclass

import numpy as np

from recsql.algorithms.knn import Mode, Similarity, ranks, similar, summing
from recsql.algorithms.settings import Count, NonNegative
from recsql.core.ratings import Ratings
from recsql.core.shapes import UserWeights
from recsql.progress import Progress, silent


@dataclass(frozen=True)
class UserKnn:
    """Score an item by what the k users most like this one thought of it.

    rating:   score(u, i) = mean(u) + sum(w(u, v) * (r(v, i) - mean(v))) / D
    ranking:  score(u, i) = sum(w(u, v) * grade(r(v, i)))

    The sums run over u's neighbors v who rated i, and D is base_weight + sum(w(u, v)). Pearson's
    r takes its means over the items that both users rated. Only positive similarities are kept.
    Trains on ratings; `auto` ranks on likes and play counts and otherwise predicts ratings. A
    user who arrives after training has no neighbors, and so no scores.
    """

    k: Count = 100
    mode: Mode = "auto"
    similarity: Similarity | None = None  # pearson for rating, cosine for ranking
    shrinkage: NonNegative = 25.0  # two shared ratings always correlate perfectly
    base_weight: NonNegative = 0.6  # keeps one weak neighbor from making a top score

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> UserWeights:
        if ranks(self.mode, ratings):
            return UserWeights(
                **summing(ratings, "users", self.similarity, self.k, self.shrinkage, progress)
            )
        measure = self.similarity or "pearson"
        found = similar(ratings, ratings.values, "users", measure, self.k, self.shrinkage, progress)
        return UserWeights(
            **found.matrix(),
            item_bias=np.zeros(ratings.n_items),
            mean=float(ratings.values.mean()),
            damping=0.0,
            centered=True,
            shrink=self.base_weight,
            predicts_ratings=True,
        )
