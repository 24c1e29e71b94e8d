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

_LOWEST_GRADE = 0.1  # even a poor rating shows what kind of item the user picks


def are_opinions(ratings: Dataset) -> bool:
    """Whether ratings can say "bad" as well as "good", as likes and play counts cannot."""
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
    """The k most similar to each item or user, or with `opposite` the least similar."""
    if similarity == "adjusted-cosine":
        # Items are compared about each user's mean, and users about each item's.
        across = ratings.users if side == "items" else ratings.items
        means = damped_means(across, values, int(across.max()) + 1)[across]
        # A cosine would blow the rounding error of a mean up into a similarity.
        values = np.where(np.isclose(values, means, rtol=1e-12, atol=0), 0.0, values - means)
        similarity = "cosine"
    return nearest(
        ratings, values, side, similarity, k, progress, shrinkage=shrinkage, opposite=opposite
    )


@dataclass(frozen=True)
class Knn(Timely):
    """The settings and the training of `item-knn` and `user-knn`."""

    k: Count = 60
    mode: Mode = "auto"  # ranks where there is no rating to predict, or time is to count
    similarity: Similarity | None = None  # cosine for ranking; for rating, the algorithm's own
    shrinkage: NonNegative = 25.0  # a similarity that rests on this many ratings is about halved
    base_weight: NonNegative = 0.3  # keeps one weak neighbor from making a top score

    def weights(
        self,
        ratings: Dataset,
        recency: Floats,
        side: Side,
        usual: Similarity,
        base: Biased,
        progress: Progress,
    ) -> dict[str, Any]:
        """The fields of the model. For rating, neighbors found by `usual` correct the `base`."""
        values = ratings.values
        fields: dict[str, Any]
        for_lists = self.half_life or self.trend or not are_opinions(ratings)
        if self.mode == "ranking" or (self.mode == "auto" and for_lists):
            grading = interest(ratings, _LOWEST_GRADE)
            values, usual = grading(values) * recency, "cosine"
            fields = {"item_bias": np.zeros(ratings.n_items), "grading": grading}
            fields |= {"predicts_ratings": False}
        else:
            fields = {"item_bias": base.item_bias, "mean": base.mean, "damping": base.damping}
            fields |= {"centered": True, "shrink": self.base_weight, "predicts_ratings": True}
        similarity = self.similarity or usual
        found = similar(ratings, values, side, similarity, self.k, self.shrinkage, progress)
        return fields | found.matrix()
