"""Listwise learning to rank with matrix factorization."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.parallel import kernel, one_blas_thread
from recsql.core.ratings import Floats, Indices
from recsql.core.shapes import Factors
from recsql.fitting.fold_in import FactorCount, ranking_model
from recsql.fitting.grades import interest
from recsql.fitting.negative_sampling import Bits, draw, is_rated, rated_bits
from recsql.fitting.settings import Bounds, Count, NonNegative, Positive
from recsql.fitting.sgd import Cell, Rows, descend, nudge, score
from recsql.fitting.timely import Timely
from recsql.fitting.vector_math import Singles, inlined
from recsql.messages.progress import Progress

_LIST = 8  # ratings; all of a list's steps follow from one softmax, so a long list overshoots


@dataclass(frozen=True)
class Listrank(Timely):
    """Learn the order of whole lists, after ListRank-MF (Shi, Larson and Hanjalic, 2010).

    Minimizes the cross-entropy between the softmax of a user's ratings and the softmax of their
    scores, where score(u, i) = item_bias[i] + p(u) . q(i). A list is a random few of the user's
    ratings, as `sharpness` times their grades from 0 to 1, and sampled unrated items, whose
    share of the first softmax is 0.

    It only ranks. An item with no ratings gets no score.
    """

    factors: FactorCount = 64
    epochs: Count = 40
    learning_rate: Positive = 0.1
    regularization: NonNegative = 0.04
    negatives: Annotated[int, Bounds(0, 100)] = 4  # unrated items in a list, for each rated one
    sharpness: Annotated[float, Bounds(0, 20)] = 2.0

    logarithmic = True

    @one_blas_thread()
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Factors:
        rng = np.random.default_rng(seed)
        rows = Rows.random(ratings, self.factors, rng)
        grading, bits = interest(ratings, 0.0), rated_bits(ratings)
        targets = np.exp(self.sharpness * grading(ratings.values)) * recency / recency.max()
        regularization = np.float32(self.regularization)

        def train_cell(rate: np.float32, seed: int, cell: Cell) -> None:
            room = _LIST * (1 + self.negatives)
            listed, shares = np.empty(room, np.int32), np.empty(room, np.float32)
            _train(rows.users, rows.items, cell, rate, regularization, bits, seed, listed, shares)

        descend(self, ratings, targets, train_cell, rng, progress, by_user=True)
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
    listed: Indices,
    shares: Singles,
) -> None:
    raters, rated, targets, catalogue = cell
    first = 0
    while first < len(targets):
        count, total = 0, 0.0
        while count < min(_LIST, len(targets) - first) and raters[first + count] == raters[first]:
            listed[count] = rated[first + count]
            total += targets[first + count]
            count += 1
        length = count
        for _ in range(count * (len(listed) // _LIST - 1)):
            seed += 1
            listed[length] = catalogue[draw(seed, len(catalogue))]
            length += not is_rated(bits, len(items), raters[first], listed[length])
        user = users[raters[first]]
        _softmax(user, items, listed[:length], shares)
        pace = rate * min(total / count, 1.0)  # only faded targets are below 1
        for place in range(length):
            wanted = targets[first + place] / total if place < count else 0.0
            step = pace * count * (wanted - shares[place])
            decay = pace * regularization * count * (wanted + shares[place])
            item = items[listed[place]]
            nudge(user, item, step, decay, decay)
            item[-1] += step - decay * item[-1]
        first += count


@inlined
def _softmax(user: Singles, items: Singles, listed: Indices, shares: Singles) -> None:
    best, total = np.float32(-np.inf), np.float32(0)
    for place in range(len(listed)):
        shares[place] = score(user, items[listed[place]])
        best = max(best, shares[place])
    for place in range(len(listed)):
        shares[place] = np.exp(shares[place] - best)
        total += shares[place]
    for place in range(len(listed)):
        shares[place] /= total
