"""The four shapes that a trained model can take.

An algorithm only trains. Storing, scoring and explaining are written once for each shape: in SQL
under `sql/score/`, and for arrays in this package. A model reads the ratings as they are when it
scores, which may be more or fewer than it was trained on.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings


@dataclass(frozen=True, eq=False)
class Grading:
    """How a model sees a rating r: as `intercepts[s] + slopes[s] * r`.

    The step s is the last one with `lows[s] <= r`; the first low is minus infinity. Straight
    pieces stand in for curves because plain SQLite has no math functions. By default a rating
    is its own grade.
    """

    lows: Floats = field(default_factory=lambda: np.array([-np.inf]))
    intercepts: Floats = field(default_factory=lambda: np.zeros(1))
    slopes: Floats = field(default_factory=lambda: np.ones(1))

    def __call__(self, ratings: Floats) -> Floats:
        step = np.searchsorted(self.lows, ratings, side="right") - 1
        return self.intercepts[step] + self.slopes[step] * ratings


@dataclass(frozen=True, eq=False, kw_only=True)
class Biased:
    """What every shape but a blend has: a base score, and a way to read ratings.

    base(u, i) = mean + user_bias(u) + item_bias[i]
    user_bias(u) = sum(grade(r) - mean - item_bias[j]) / (n + damping), over u's n ratings now
    x(u, j) = grade(r(u, j)), less base(u, j) if `centered`

    The user bias is 0 if `damping` is None or the user has no ratings. An item whose bias is NaN
    gets no score; in a user's bias and in x, its bias counts as 0.
    """

    item_bias: Floats
    mean: float = 0.0
    damping: float | None = None
    grading: Grading = field(default_factory=Grading)
    centered: bool = False
    predicts_ratings: bool  # False for a model whose scores only rank


@dataclass(frozen=True, eq=False, kw_only=True)
class Weights(Biased):
    """A sparse matrix of weights: row r holds `columns[starts[r]:starts[r + 1]]`, ascending.

    The weighted sum is divided by D: 1 if `shrink` is None, else `shrink + sum(|w|)`. No stored
    weight is 0. A pair with no term has no score.
    """

    starts: Offsets
    columns: Indices
    weights: Floats
    shrink: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemWeights(Weights):
    """score(u, i) = base(u, i) + sum(w(j, i) * (x(u, j) + offset(j, i))) / D, over u's items j.

    A row is a rated item j and its columns are the items i that it speaks for, so a request
    reads one row for each rating. The support of a score is its number of terms.
    """

    offsets: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Similarities(ItemWeights):
    """The item weights of a built-in model, which the database keeps current and no model stores.

    The support of a score is the sum of `co_raters` over its terms.
    """

    co_raters: Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Affinities(Similarities):
    """The weights of `affinity`. It reads only a user's `sources`, and has others to predict by."""

    sources: Callable[[Ratings], Ratings]  # each with its share of the average as its value
    predictor: Callable[[], ItemWeights]  # where it has no term, its base score stands


@dataclass(frozen=True, eq=False, kw_only=True)
class UserWeights(Weights):
    """score(u, i) = base(u, i) + sum(w(u, v) * x(v, i)) / D, over u's neighbors v who rated i.

    A row is a user u and its columns are u's neighbors. The support is the number of terms.
    """


@dataclass(frozen=True, eq=False)
class Ordinal:
    """Turns a score into an expected rating: P(r <= levels[l]) = sigmoid(thresholds[l] - score)."""

    levels: Floats
    thresholds: Floats  # for users who arrive after training; one fewer than the levels
    user_thresholds: Floats  # users x thresholds


@dataclass(frozen=True, eq=False, kw_only=True)
class Factors(Biased):
    """score(u, i) = base(u, i) + p(u) . item_factors[i]. With no factors, a baseline.

    A `trained` user has the stored `user_bias` and `user_factors`. Any other is folded in from
    their n ratings now: the bias as for every shape, and for each factor f

        p(u)[f] = sum(item_factors[j, f] * x(u, j)) / (ridge[f] + n * spread[f])

    where the sum and n leave out items that get no score. This is a ridge regression of x on the
    item factors, rotated so that its matrix is diagonal: plain SQL can then solve it.

    The support of a score is the item's number of training ratings.
    """

    item_support: Indices
    item_factors: Floats  # items x factors
    user_factors: Floats  # users x factors
    user_bias: Floats
    trained: Mask
    ridge: Floats
    spread: Floats
    ordinal: Ordinal | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Blend:
    """score(u, i) = intercept + sum(weights[k] * score_k(u, i)), with positive weights.

    A pair that no member scores has no score. A member with no score for a pair adds nothing;
    if the blend predicts ratings, the sum is then scaled by all weights over those present. The
    support is the sum of the members'. A member is never itself a blend.
    """

    members: tuple[Member, ...]
    weights: tuple[float, ...]
    intercept: float = 0.0
    predicts_ratings: bool


Member = ItemWeights | UserWeights | Factors
Model = Member | Blend
