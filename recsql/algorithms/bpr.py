"""Bayesian personalized ranking."""

from dataclasses import dataclass

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.parallel import kernel, one_blas_thread
from recsql.core.ratings import Floats
from recsql.core.shapes import Factors
from recsql.fitting.fold_in import FactorCount, ranking_model
from recsql.fitting.grades import interest
from recsql.fitting.negative_sampling import Bits, draw, is_rated, rated_bits
from recsql.fitting.settings import Count, NonNegative, Positive, Share
from recsql.fitting.sgd import LANE, Cell, Rows, descend, score, sigmoid
from recsql.fitting.timely import Timely
from recsql.fitting.vector_math import Singles, inlined
from recsql.messages.progress import Progress


@dataclass(frozen=True)
class Bpr(Timely):
    """Learn to put a rated item above an unrated one (Rendle et al., 2009).

    Maximizes the sum of grade(r(u, i)) * ln sigmoid(score(u, i) - score(u, j)) over the ratings,
    with a new random j each epoch, where score(u, i) = item_bias[i] + p(u) . q(i).

    It only ranks. An item with no ratings gets no score.
    """

    factors: FactorCount = 64
    epochs: Count = 100
    learning_rate: Positive = 0.15
    regularization: NonNegative = 0.025
    lowest_grade: Share = 0.0

    logarithmic = True

    @one_blas_thread()
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Factors:
        rng = np.random.default_rng(seed)
        rows = Rows.random(ratings, self.factors, rng)
        grading, bits = interest(ratings, self.lowest_grade), rated_bits(ratings)
        regularization = np.float32(self.regularization)

        def train_cell(rate: np.float32, seed: int, cell: Cell) -> None:
            _train(rows.users, rows.items, cell, rate, regularization, bits, seed)

        grades = grading(ratings.values) * recency / recency.max()  # larger steps would diverge
        descend(self, ratings, grades, train_cell, rng, progress)
        return ranking_model(ratings, rows.learned(), grading)


@kernel
def _train(
    users: Singles,
    items: Singles,
    cell: Cell,
    rate: float,
    regularization: float,
    bits: Bits,
    seed: int,
) -> None:
    raters, rated, grades, catalogue = cell
    for n in range(len(grades)):
        other = catalogue[draw(seed + n, len(catalogue))]
        if is_rated(bits, len(items), raters[n], other):
            continue
        user, better, worse = users[raters[n]], items[rated[n]], items[other]
        step = rate * grades[n] * sigmoid(score(user, worse) - score(user, better))
        _separate(user, better, worse, step, rate * grades[n] * regularization)


@inlined
def _separate(user: Singles, better: Singles, worse: Singles, step: float, decay: float) -> None:
    for f in range(len(user) - LANE):
        p, high, low = user[f], better[f], worse[f]
        user[f] = p + step * (high - low) - decay * p
        better[f] = high + step * p - decay * high
        worse[f] = low - step * p - decay * low
    better[-1] += step - decay * better[-1]
    worse[-1] -= step + decay * worse[-1]
