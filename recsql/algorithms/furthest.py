"""Furthest neighbors: an enemy's enemy is a friend."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.shapes import Grading, ItemWeights, UserWeights
from recsql.errors import InputError
from recsql.fitting.knn import are_opinions, similar
from recsql.fitting.neighbor_search import Side
from recsql.fitting.settings import Count, NonNegative
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class Furthest:
    """Recommend what is unlike the items a user disliked, or what unlike users disliked.

    mirrored(r) = lowest + highest - r
    score(u, i) = m(u) + sum(w * (mirrored(r) - m)) / (base_weight + sum(w))

    The sum runs over the k least similar items or users, w is minus their similarity, and m is
    the mean mirrored rating of whoever gave r. Only negative similarities are kept. Trains on
    ratings and only ranks. It trades accuracy for variety, and refuses likes and play counts,
    which hold no dislikes. A pair with no such neighbor has no score.
    """

    k: Count = 60
    side: Side = "items"
    similarity: Literal["adjusted-cosine", "pearson"] = "adjusted-cosine"
    shrinkage: NonNegative = 25.0  # a similarity with this many shared ratings is halved
    base_weight: NonNegative = 0.3  # keeps one weak neighbor from making a top score

    def fit(
        self, ratings: Dataset, seed: int = 0, progress: Progress = silent
    ) -> ItemWeights | UserWeights:
        values = ratings.values
        if not are_opinions(ratings):
            raise InputError(
                "furthest needs ratings that tell liked from disliked, and these are all equal "
                "or are counts. Try item-knn."
            )
        found = similar(
            ratings,
            values,
            self.side,
            self.similarity,
            self.k,
            self.shrinkage,
            progress,
            opposite=True,
        )
        mirror = Grading(intercepts=np.array([values.min() + values.max()]), slopes=-np.ones(1))
        shape = ItemWeights if self.side == "items" else UserWeights
        return shape(
            **found.matrix(),
            item_bias=np.zeros(ratings.n_items),
            damping=0.0,
            grading=mirror,
            centered=True,
            shrink=self.base_weight,
            predicts_ratings=False,
        )
