"""Latent Dirichlet allocation."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import digamma

from recsql.core.dataset import Dataset
from recsql.core.parallel import one_blas_thread
from recsql.core.ratings import Floats
from recsql.core.shapes import Factors
from recsql.fitting.em import expected_counts, normalized
from recsql.fitting.fold_in import FactorCount, Learned, ranking_model
from recsql.fitting.grades import interest
from recsql.fitting.settings import Bounds, Count, Share
from recsql.fitting.sparse_rows import by_user_and_by_item
from recsql.fitting.timely import Timely
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress

Prior = Annotated[float, Bounds(0.05, 1000)]  # any smaller underflows in 32 bits


@dataclass(frozen=True)
class Lda(Timely):
    """Find topics, with users as documents and items as words (Blei, Ng and Jordan, 2003).

    score(u, i) = sum over topics z of P(z | u) * P(i | z)

    Fitted by variational Bayes. A rating counts as grade(r) occurrences of its item, with grades
    scaled to a mean of 1. It only ranks. An item with no ratings gets no score.
    """

    factors: FactorCount = 32  # topics
    epochs: Count = 60
    user_prior: Prior = 0.6  # Dirichlet, on a user's topics
    item_prior: Prior = 0.2  # Dirichlet, on a topic's items
    lowest_grade: Share = 0.0

    @one_blas_thread()
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Factors:
        rng = np.random.default_rng(seed)
        grading = interest(ratings, self.lowest_grade)
        grades = grading(ratings.values) * recency
        by_user, by_item = by_user_and_by_item(ratings, grades / grades.mean())
        users = np.ones((ratings.n_users, self.factors), np.float32)
        items = 1 + rng.random((ratings.n_items, self.factors), np.float32)
        for epoch in range(self.epochs):
            words = _geometric_mean(items, axis=0)
            users = self.user_prior + expected_counts(by_user, _geometric_mean(users, 1), words)
            items = self.item_prior + expected_counts(by_item, words, _geometric_mean(users, 1))
            progress("Training", epoch + 1, self.epochs)
        return ranking_model(ratings, Learned(normalized(users, 1), normalized(items, 0)), grading)


def _geometric_mean(dirichlet: Singles, axis: int) -> Singles:
    """exp(E[log p]) under Dirichlet distributions along an axis."""
    return np.exp(digamma(dirichlet) - digamma(dirichlet.sum(axis=axis, keepdims=True)))
