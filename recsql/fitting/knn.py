"""What the nearest- and furthest-neighbor algorithms share: their modes and similarities."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Ratings
from recsql.core.residuals import damped_means
from recsql.core.shapes import Biased
from recsql.fitting.grades import are_counts, interest
from recsql.fitting.neighbor_search import Neighbors, Side, nearest
from recsql.fitting.settings import Count, NonNegative
from recsql.fitting.timely import Timely
from recsql.messages.progress import Progress

Mode = Literal["auto", "rating", "ranking"]
Similarity = Literal["cosine", "adjusted-cosine", "pearson", "msd", "jaccard"]

_LOWEST_GRADE = 0.1  # above 0, as even a poor rating shows what kind of item the user picks


def are_opinions(ratings: Dataset) -> bool:
    """Whether the ratings are explicit feedback that can express dislike, unlike likes or plays."""
    return bool(np.ptp(ratings.values) > 0) and not are_counts(ratings)


def similar(
    ratings: Ratings,
    values: Floats,
    side: Side,
    similarity: Similarity,
    k: int,
    shrinkage: float,
    progress: Progress,
    opposite: bool = False,
) -> Neighbors:
    """The k most similar neighbors of each item or user, or with `opposite` the least similar."""
    if similarity == "adjusted-cosine":
        # Subtract each user's mean when comparing items, and each item's when comparing users.
        groups = ratings.users if side == "items" else ratings.items
        means = damped_means(groups, values, int(groups.max()) + 1)[groups]
        # A value equal to its mean must become exactly 0. A cosine ignores scale, so it would turn
        # mere rounding error into a large similarity.
        values = np.where(np.isclose(values, means, rtol=1e-12, atol=0), 0.0, values - means)
        similarity = "cosine"
    return nearest(
        ratings, values, side, similarity, k, progress, shrinkage=shrinkage, opposite=opposite
    )


@dataclass(frozen=True)
class Knn(Timely):
    """The settings and the training of `item-knn` and `user-knn`."""

    k: Count = 60
    # "auto" is ranking for implicit feedback or with `half_life` or `trend`, and otherwise rating.
    mode: Mode = "auto"
    # None is cosine in ranking mode, and the algorithm's own default in rating mode.
    similarity: Similarity | None = None
    shrinkage: NonNegative = 25.0  # a similarity based on this many shared ratings is about halved
    # The weight of the baseline beside the neighbors, so one weak neighbor cannot give a top score.
    base_weight: NonNegative = 0.3

    def weights(
        self,
        ratings: Dataset,
        recency: Floats,
        side: Side,
        default_similarity: Similarity,
        base: Biased,
        progress: Progress,
    ) -> dict[str, Any]:
        """Find the neighbors, and return the keyword arguments that construct the model.

        In rating mode, the model predicts the baseline `base` plus a weighted mean of the
        neighbors' residuals, and the similarity defaults to `default_similarity`.
        """
        values = ratings.values
        fields: dict[str, Any]
        prefers_ranking = self.half_life or self.trend or not are_opinions(ratings)
        if self.mode == "ranking" or (self.mode == "auto" and prefers_ranking):
            grading = interest(ratings, _LOWEST_GRADE)
            values, default_similarity = grading(values) * recency, "cosine"
            fields = {"item_bias": np.zeros(ratings.n_items), "grading": grading}
            fields |= {"predicts_ratings": False}
        else:
            fields = {"item_bias": base.item_bias, "mean": base.mean, "damping": base.damping}
            fields |= {"centered": True, "shrink": self.base_weight, "predicts_ratings": True}
        similarity = self.similarity or default_similarity
        found = similar(ratings, values, side, similarity, self.k, self.shrinkage, progress)
        return fields | found.matrix()
