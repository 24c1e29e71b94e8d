"""Alternating least squares for implicit feedback."""

from dataclasses import dataclass

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.parallel import in_parallel, kernel, one_blas_thread
from recsql.core.ratings import Floats, Indices, Offsets, Ratings
from recsql.core.shapes import Factors
from recsql.fitting.fold_in import FactorCount, Learned, ranking_model
from recsql.fitting.grades import interest
from recsql.fitting.settings import Count, NonNegative, Positive, Share
from recsql.fitting.sparse_rows import SparseRows, by_user_and_by_item
from recsql.fitting.timely import Timely
from recsql.fitting.vector_math import Singles, add_scaled, dot, inlined
from recsql.messages.progress import Progress

_STEPS = 3  # of conjugate gradients; each epoch resumes from the last one's answer
_GROWTH = 0.35  # without it, each of the most popular items takes a factor for itself
_MOST_SHRINKAGE = 0.6


@dataclass(frozen=True)
class Als(Timely):
    """Factorize the whole matrix, with unrated pairs as weak zeros (Hu, Koren and Volinsky, 2008).

    Minimizes, for each user with n ratings graded g, and likewise for each item,

        sum over all items of (p . q)² + regularization * n ** 0.35 * |p|²
        + sum over rated items of g * (confidence * (p . q)² - 2 * (1 + confidence) * p . q)

    For g = 1 that is the usual squared error from 1, with weight 1 + confidence; for g = 0 a rated
    item is like an unrated one. It only ranks. An item with no ratings gets no score.
    """

    factors: FactorCount = 64
    epochs: Count = 10
    regularization: Positive = 8.5
    confidence: NonNegative = 3.5
    lowest_grade: Share = 0.1

    @one_blas_thread()
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Factors:
        grading = interest(ratings, self.lowest_grade)
        grades = grading(ratings.values) * recency
        by_user, by_item = by_user_and_by_item(ratings, grades)
        user_penalties, item_penalties = self._penalties(ratings, grades)
        rng = np.random.default_rng(seed)
        users = np.zeros((ratings.n_users, self.factors), np.float32)
        items = rng.standard_normal((ratings.n_items, self.factors), np.float32)
        items *= np.float32(0.1) * (ratings.item_counts > 0)[:, None]
        for epoch in range(self.epochs):
            self._refit(by_user, users, items, user_penalties)
            self._refit(by_item, items, users, item_penalties)
            progress("Training", epoch + 1, self.epochs)
        return ranking_model(ratings, Learned(users, items), grading)

    def _penalties(self, ratings: Ratings, grades: Floats) -> tuple[Singles, Singles]:
        """Each user's and item's regularization, lowered if it would leave no factor standing.

        A pattern survives if its singular value, in the matrix scaled by the penalties, exceeds
        the regularization. On a small data set none might.
        """
        users = np.maximum(ratings.user_counts, 1) ** _GROWTH
        items = np.maximum(ratings.item_counts, 1) ** _GROWTH
        scaled = ratings.matrix(grades / np.sqrt(users[ratings.users] * items[ratings.items]))
        pattern = np.ones(ratings.n_items)
        for _ in range(4):
            pattern = scaled.T @ (scaled @ (pattern / np.linalg.norm(pattern)))
        strongest = (1 + self.confidence) * np.sqrt(np.linalg.norm(pattern))
        strength = min(self.regularization, _MOST_SHRINKAGE * strongest)
        return (strength * users).astype(np.float32), (strength * items).astype(np.float32)

    def _refit(self, side: SparseRows, own: Singles, other: Singles, penalties: Singles) -> None:
        gram, confidence = other.T @ other, np.float32(self.confidence)

        def solve(span: slice) -> None:
            work = np.empty((3, self.factors), np.float32)
            _solve(*side.entries(span), own[span], penalties[span], other, gram, confidence, work)

        list(in_parallel(solve, side.spans))


@kernel
def _solve(
    starts: Offsets,
    columns: Indices,
    values: Singles,
    own: Singles,
    penalties: Singles,
    other: Singles,
    gram: Singles,
    confidence: float,
    work: Singles,
) -> None:
    """Improve each row of `own` by conjugate gradients, which never form the row's own matrix."""
    residual, direction, product = work[0], work[1], work[2]
    for r in range(len(own)):
        row, penalty = own[r], penalties[r]
        rated, grades = columns[starts[r] : starts[r + 1]], values[starts[r] : starts[r + 1]]
        _gradient(row, gram, penalty, other, rated, grades, confidence, 1 + confidence, product)
        for f in range(len(row)):
            residual[f] = direction[f] = -product[f]
        size = dot(residual, residual)
        for _ in range(_STEPS):
            if size < 1e-20:
                break
            _gradient(direction, gram, penalty, other, rated, grades, confidence, 0.0, product)
            length = size / dot(direction, product)
            add_scaled(row, length, direction)
            add_scaled(residual, -length, product)
            size, before = dot(residual, residual), size
            for f in range(len(row)):
                direction[f] = residual[f] + size / before * direction[f]


@inlined
def _gradient(
    at: Singles,
    gram: Singles,
    penalty: float,
    other: Singles,
    rated: Indices,
    grades: Singles,
    confidence: float,
    target: float,
    out: Singles,
) -> None:
    """Half the gradient of a row's loss. With a `target` of 0, the row's matrix times `at`."""
    for f in range(len(at)):
        out[f] = dot(gram[f], at) + penalty * at[f]
    for n in range(len(rated)):
        factors = other[rated[n]]
        add_scaled(out, grades[n] * (confidence * dot(factors, at) - np.float32(target)), factors)
