"""Short random walks over users, items and tags."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats
from recsql.core.shapes import ItemWeights
from recsql.fitting.grades import interest
from recsql.fitting.settings import Bounds, Count, Share
from recsql.fitting.strongest import strongest_products, weight_fields
from recsql.fitting.timely import Timely
from recsql.messages.progress import Progress

Exponent = Annotated[float, Bounds(0, 2)]


@dataclass(frozen=True)
class Graph(Timely):
    """Walk from a user's items through users and tags to others: RP3β (Paudel et al., 2016).

    w(j, i) = sum over users and tags v of (P(j -> v) * P(v -> i)) ** alpha / degree(i) ** beta
    score(u, i) = sum(w(j, i) * grade(r(u, j))), over u's items j

    A rating's edge weighs its grade and a tag's edge `content`. Each item keeps its k strongest
    walks out. An item with tags and no ratings also keeps its k strongest walks in, so that it
    can be reached. It only ranks.
    """

    k: Count = 200
    alpha: Annotated[float, Bounds(0, 2, strict=True)] = 0.6
    beta: Exponent = 0.35  # the penalty on popular items
    content: Annotated[float, Bounds(0, 1000)] = 0.5
    lowest_grade: Share = 0.1

    def learn(
        self, ratings: Dataset, recency: Floats, seed: int, progress: Progress
    ) -> ItemWeights:
        grading = interest(ratings, self.lowest_grade)
        items, tags = ratings.item_tags.T
        tagged = csr_array(
            (np.full(len(tags), self.content), (tags, items)),
            shape=(tags.max(initial=0) + 1, ratings.n_items),
        )
        edges = vstack([ratings.matrix(grading(ratings.values) * recency), tagged], format="csr")
        edges.eliminate_zeros()
        degrees = edges.sum(axis=0)
        leave = _steps(edges.T.tocsr()).power(self.alpha)
        penalty = diags_array(np.where(degrees > 0, degrees, 1) ** -self.beta)
        arrive = _steps(edges).power(self.alpha) @ penalty

        unrated = ratings.item_counts == 0
        every = np.arange(ratings.n_items, dtype=np.int32)
        weights = strongest_products(leave, arrive, every, self.k, progress)
        if degrees[unrated].any():
            into = strongest_products(
                arrive.T.tocsr(), leave.T.tocsr(), every[unrated], self.k, progress, ~unrated
            )
            weights = weights.maximum(into.T)
        return ItemWeights(**weight_fields(weights), grading=grading)


def _steps(edges: csr_array) -> csr_array:
    """The chance of each step from a row's node."""
    totals = edges.sum(axis=1)
    return diags_array(1 / np.where(totals > 0, totals, 1)) @ edges
