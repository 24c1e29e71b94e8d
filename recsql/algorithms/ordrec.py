"""Matrix factorization for ratings that are ordered levels rather than amounts."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from recsql.core.parallel import kernel, one_blas_thread
from recsql.core.ratings import Floats, Ratings
from recsql.core.shapes import Factors, Ordinal
from recsql.fitting.fold_in import FactorCount, rating_model
from recsql.fitting.grades import level_means, levels_of, step_grading
from recsql.fitting.settings import Count, NonNegative, Positive
from recsql.fitting.sgd import Cell, Penalties, Rows, descend, learn, score, sigmoid
from recsql.fitting.vector_math import Singles, inlined
from recsql.messages.progress import Progress, silent

_LEVELS = 16
_WIDENING = 1.2  # scores explain some of the ratings' spread, so thresholds lie further apart
_GRADE_RANGE = 3.0  # about the scores that the lowest and highest levels suggest, in logits
_GAP_RATE = 0.2  # as a share of the learning rate


class Scales(NamedTuple):
    """Every user's thresholds. Gap g lies between thresholds g and g + 1: it is level g + 1."""

    common: Singles  # the thresholds that all start from
    gaps: Singles  # users x gaps
    anchor: int  # the one threshold that stays put, since the user's bias does its work

    @classmethod
    def start(cls, below: Floats, n_users: int) -> "Scales":
        """Thresholds that a score of 0 turns into these shares of ratings at or below them."""
        common = (_WIDENING * np.log(below / (1 - below))).astype(np.float32)
        anchor = int(np.abs(common).argmin()) if len(common) else 0
        return cls(common, np.tile(np.diff(common), (n_users, 1)), anchor)

    def thresholds(self) -> Floats:
        sums = np.zeros((len(self.gaps), len(self.common)))
        sums[:, 1:] = np.cumsum(self.gaps, axis=1)
        anchor = slice(self.anchor, self.anchor + 1)
        return sums - sums[:, anchor] + self.common[anchor]


@dataclass(frozen=True)
class Ordrec:
    """Learn how each user cuts one score into levels, after OrdRec (Koren and Sill, 2011).

    P(r <= level l) = sigmoid(t(u, l) - score(u, i)), with the score of `mf`

    A user's thresholds t are kept in order by learning the logarithms of the gaps between them.
    Lists follow the score; a prediction is the expected rating. A scale with more than 16 values
    is cut into 16 levels. Users who arrive later get the thresholds of the average user.
    """

    factors: FactorCount = 32
    epochs: Count = 20
    learning_rate: Positive = 0.1
    regularization: NonNegative = 0.03  # on factors, for each rating
    damping: NonNegative = 1.5  # on factors, biases and gaps, for each user and item

    @one_blas_thread()
    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        rng = np.random.default_rng(seed)
        rows = Rows.random(ratings, self.factors, rng)
        lows, levels = levels_of(ratings.values, _LEVELS)
        shares = np.bincount(levels) / len(ratings)
        below = np.cumsum(shares)
        scales = Scales.start(below[:-1], ratings.n_users)
        penalties = Penalties.of(ratings, self.regularization, self.damping)

        def train_cell(rate: np.float32, seed: int, cell: Cell) -> None:
            _train(rows.users, rows.items, cell, rate, penalties, scales)

        descend(self, ratings, levels.astype(np.float64), train_cell, rng, progress)
        grades = _GRADE_RANGE * (2 * below - shares - 1)
        model = rating_model(ratings, rows.learned(), step_grading(lows, grades))
        thresholds = scales.thresholds()
        typical = thresholds[model.trained].mean(axis=0)
        return replace(
            model, ordinal=Ordinal(level_means(ratings.values, levels), typical, thresholds)
        )


@kernel
def _train(
    users: Singles, items: Singles, cell: Cell, rate: float, penalties: Penalties, scales: Scales
) -> None:
    raters, rated, levels, _ = cell
    common, all_gaps, anchor = scales
    for n in range(len(levels)):
        gaps, level = all_gaps[raters[n]], int(levels[n])
        value = score(users[raters[n]], items[rated[n]])
        under, up_to = 0.0, 1.0  # P(r < level) and P(r <= level)
        if level > 0:
            under = sigmoid(_threshold(common, gaps, anchor, level - 1) - value)
        if level < len(common):
            up_to = sigmoid(_threshold(common, gaps, anchor, level) - value)
        slope = up_to + under - 1  # of the log likelihood, by the score
        learn(users, raters[n], items, rated[n], slope, rate, penalties, True)
        for g in range(len(gaps)):
            if g == level - 1:
                gradient = 1 / np.expm1(gaps[g]) + (1 - up_to if g >= anchor else under)
            else:  # a gap between the anchor and the level moves both its ends, as the score does
                gradient = slope * (int(level <= g < anchor) - int(anchor <= g < level))
            usual = common[g + 1] - common[g]
            excess = 2 * (gaps[g] - usual) / (gaps[g] + usual)  # about log(gap / usual)
            change = _GAP_RATE * gradient * gaps[g] - penalties.users[raters[n]] * excess
            gaps[g] *= np.exp(np.float32(rate * change))


@inlined
def _threshold(common: Singles, gaps: Singles, anchor: int, level: int) -> float:
    total = common[anchor]
    for g in range(anchor, level):
        total += gaps[g]
    for g in range(level, anchor):
        total -= gaps[g]
    return total
