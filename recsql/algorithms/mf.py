"""Matrix factorization by stochastic gradient descent."""

from dataclasses import dataclass

import numpy as np

from recsql.core.parallel import kernel, one_blas_thread
from recsql.core.ratings import Ratings
from recsql.core.shapes import Factors
from recsql.fitting.fold_in import FactorCount, rating_model
from recsql.fitting.grades import standardized
from recsql.fitting.settings import Count, NonNegative, Positive
from recsql.fitting.sgd import Cell, Penalties, Rows, descend, learn, score
from recsql.fitting.vector_math import Singles, inlined
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class Mf:
    """Fit biases and factors to the ratings by regularized squared error (Koren et al., 2009).

    score(u, i) = mean + user_bias[u] + item_bias[i] + p(u) . q(i)

    Ratings are standardized for training, so the settings mean the same on every scale. An item
    with no ratings has no bias and no factors.
    """

    factors: FactorCount = 32
    epochs: Count = 20
    learning_rate: Positive = 0.03
    regularization: NonNegative = 0.03  # on factors, for each rating
    damping: NonNegative = 3.0  # on factors and biases, for each user and item
    biases: bool = True

    @one_blas_thread()
    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        rng = np.random.default_rng(seed)
        rows = Rows.random(ratings, self.factors, rng)
        targets, mean, unit = standardized(ratings.values)
        penalties = Penalties.of(ratings, self.regularization, self.damping)

        def train_cell(rate: np.float32, seed: int, cell: Cell) -> None:
            _train(rows.users, rows.items, cell, rate, penalties, self.biases)

        descend(self, ratings, targets, train_cell, rng, progress)
        return rating_model(ratings, rows.learned(mean, unit))


@kernel
def _train(
    users: Singles, items: Singles, cell: Cell, rate: float, penalties: Penalties, biases: bool
) -> None:
    _sweep(users, items, cell, rate, penalties, biases)


@inlined
def _sweep(
    users: Singles, items: Singles, cell: Cell, rate: float, penalties: Penalties, biases: bool
) -> None:
    """The loop stands apart from its kernel to go without reference counts."""
    raters, rated, targets, _ = cell
    for n in range(len(targets)):
        error = targets[n] - score(users[raters[n]], items[rated[n]])
        learn(users, raters[n], items, rated[n], error, rate, penalties, biases)
