"""Item-based nearest neighbors."""

from dataclasses import dataclass

from recsql.algorithms.bias import Bias
from recsql.algorithms.knn import Mode, Similarity, ranks, similar, summing
from recsql.algorithms.settings import Count, NonNegative
from recsql.core.ratings import Ratings
from recsql.core.shapes import ItemWeights
from recsql.progress import Progress, silent


@dataclass(frozen=True)
class ItemKnn:
    """Score an item by what the user thought of the items that count it among their k nearest.

    rating:   score(u, i) = bias(u, i) + sum(w(j, i) * (r(u, j) - bias(u, j))) / D
    ranking:  score(u, i) = sum(w(j, i) * grade(r(u, j)))

    The sums run over u's items j, and D is base_weight + sum(w(j, i)). Only positive similarities
    are kept. Trains on ratings; `auto` ranks on likes and play counts and otherwise predicts
    ratings. An item that is no neighbor of anything the user rated has no score.
    """

    k: Count = 60
    mode: Mode = "auto"
    similarity: Similarity | None = None  # adjusted-cosine for rating, cosine for ranking
    shrinkage: NonNegative = 25.0  # a similarity with this many co-raters is halved
    base_weight: NonNegative = 0.3  # keeps one weak neighbor from making a top score

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> ItemWeights:
        if ranks(self.mode, ratings):
            return ItemWeights(
                **summing(ratings, "items", self.similarity, self.k, self.shrinkage, progress)
            )
        measure = self.similarity or "adjusted-cosine"
        found = similar(ratings, ratings.values, "items", measure, self.k, self.shrinkage, progress)
        base = Bias().fit(ratings)
        return ItemWeights(
            **found.matrix(),
            item_bias=base.item_bias,
            mean=base.mean,
            damping=base.damping,
            centered=True,
            shrink=self.base_weight,
            predicts_ratings=True,
        )
