"""Embarrassingly shallow autoencoder: a ridge regression of each item on all the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from recsql.core.dataset import Dataset
from recsql.core.parallel import in_parallel, one_blas_thread
from recsql.core.ratings import Floats, Indices, starts_of
from recsql.core.shapes import ItemWeights
from recsql.fitting.grades import Grade, interest
from recsql.fitting.matrix_inverse import blocks_of, inverse_gram
from recsql.fitting.settings import Bounds, Count, Share
from recsql.fitting.strongest import largest, most_rated
from recsql.fitting.timely import Timely
from recsql.fitting.vector_math import Singles
from recsql.fitting.windowed_gram import history_positions, inverse_windowed_gram
from recsql.messages.progress import Progress


@dataclass(frozen=True)
class Ease(Timely):
    """Predict each item's column of grades from all the other columns (Steck, 2019).

    P = inverse(X'X + regularization * I),  w(j, i) = -P[j, i] / P[i, i],  w(i, i) = 0
    score(u, i) = sum(w(j, i) * grade(r(u, j))), over u's items j

    Each item j keeps its k weights of greatest size. Only the `max_items` most rated items take
    part, which bounds the memory at 4 * max_items² bytes; the others get no score and give none.
    With a `window`, items that a user rated one soon after the other are tied more strongly than
    any two of theirs. It only ranks.
    """

    regularization: Annotated[float, Bounds(0.1, 1e9)] = 100.0
    k: Count = 300
    max_items: Annotated[int, Bounds(2, 40_000)] = 10_000
    lowest_grade: Grade = 0.0
    discount: Share = 0.25  # a user with n ratings weighs (n / mean n) ** -discount in X'X
    window: Count | None = None  # two ratings this far apart in a history count least in X'X

    @one_blas_thread()
    def learn(
        self, ratings: Dataset, recency: Floats, seed: int, progress: Progress
    ) -> ItemWeights:
        grading = interest(ratings, self.lowest_grade)
        items = most_rated(ratings, self.max_items)
        active = np.flatnonzero(ratings.user_counts)
        weights = (
            ratings.user_counts[ratings.users] * len(active) / len(ratings)
        ) ** -self.discount
        grades = (grading(ratings.values) * recency * np.sqrt(weights)).astype(np.float32)
        x = ratings.matrix(grades)[active][:, items]
        if self.window is None or ratings.times is None:
            rows_of, diagonal = self._inverse(x, progress)
        else:
            places = ratings.matrix(history_positions(ratings))[active][:, items]
            inverse = inverse_windowed_gram(x, places, self.window, self.regularization, progress)
            rows_of, diagonal = inverse.__getitem__, inverse.diagonal()

        def strongest(rows: slice) -> tuple[Indices, Indices, Floats]:
            block = rows_of(rows) / -diagonal
            np.fill_diagonal(block[:, rows], 0)
            sources, targets = largest(np.abs(block), self.k)
            return items[rows][sources], items[targets], block[sources, targets].astype(np.float64)

        parts = in_parallel(strongest, blocks_of(len(items)))
        sources, targets, kept = map(np.concatenate, zip(*parts, strict=True))
        return ItemWeights(
            starts=starts_of(sources, ratings.n_items),
            columns=targets,
            weights=kept,
            item_bias=np.zeros(ratings.n_items),
            grading=grading,
            predicts_ratings=False,
        )

    def _inverse(
        self, x: csr_array, progress: Progress
    ) -> tuple[Callable[[slice], Singles], Singles]:
        """A multiple of P: a way to get some of its rows, right but for the diagonal, and that."""
        by_item = x.T.tocsr()
        if x.shape[1] <= 1.5 * x.shape[0]:
            inverse = inverse_gram(by_item, x, self.regularization, progress)
            return inverse.__getitem__, inverse.diagonal()
        # With few users the smaller inverse will do: P is a multiple of I - X' inv(XX' + λI) X.
        solved = by_item @ inverse_gram(x, by_item, self.regularization, progress)
        diagonal = 1 - by_item.multiply(solved).sum(axis=1)
        solved = np.ascontiguousarray(-solved.T)
        return lambda rows: by_item[rows] @ solved, diagonal
