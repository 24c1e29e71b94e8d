"""What the nearest- and furthest-neighbor algorithms share: their modes and similarities."""

from typing import Any, Literal

import numpy as np

from recsql.algorithms.grades import are_counts, interest
from recsql.algorithms.neighbors import Neighbors, Side, nearest
from recsql.core.ratings import Floats, Ratings
from recsql.core.residuals import damped_means
from recsql.progress import Progress

Mode = Literal["auto", "rating", "ranking"]
Similarity = Literal["cosine", "adjusted-cosine", "pearson", "msd", "jaccard"]

_LOWEST_GRADE = 0.1  # even a poor rating shows what kind of item the user picks


def are_opinions(values: Floats) -> bool:
    """Whether ratings can say "bad" as well as "good", as likes and play counts cannot."""
    return bool(np.ptp(values) > 0) and not are_counts(values)


def ranks(mode: Mode, ratings: Ratings) -> bool:
    """Whether to sum for ranking. `auto` does so where there is no rating to predict."""
    return mode == "ranking" or (mode == "auto" and not are_opinions(ratings.values))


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


def summing(
    ratings: Ratings,
    side: Side,
    similarity: Similarity | None,
    k: int,
    shrinkage: float,
    progress: Progress,
) -> dict[str, Any]:
    """The fields of weights that rank by a sum of similarity times graded rating."""
    grading = interest(ratings.values, _LOWEST_GRADE)
    grades = grading(ratings.values)
    found = similar(ratings, grades, side, similarity or "cosine", k, shrinkage, progress)
    base = {"item_bias": np.zeros(ratings.n_items), "grading": grading}
    return found.matrix() | base | {"predicts_ratings": False}
