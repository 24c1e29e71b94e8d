"""The shapes that a trained model can take.

An algorithm only trains, and returns one of these. All else is written once for each shape: scoring
in `sql/score/` and `shape_scorers.py`, and storing in the class of `store/models/shapes/` that has
its `shape_name`. A model scores from the current ratings, which may have changed since training.

In the formulas, u is a user, i the item being scored, j an item that u rated, and r(u, j) that
rating. The "support" of a score measures the evidence for it, and breaks ties.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings


@dataclass(frozen=True, eq=False)
class Grading:
    """A piecewise linear map from a rating r to its "grade", `intercepts[s] + slopes[s] * r`.

    The step s is the last one with `lows[s] <= r`; the first low is minus infinity. Linear
    pieces approximate curves because plain SQLite has no math functions. By default a rating
    is its own grade.
    """

    lows: Floats = field(default_factory=lambda: np.array([-np.inf]))
    intercepts: Floats = field(default_factory=lambda: np.zeros(1))
    slopes: Floats = field(default_factory=lambda: np.ones(1))

    def __call__(self, ratings: Floats) -> Floats:
        step = self.lows.searchsorted(ratings, side="right") - 1 if len(self.lows) > 1 else 0
        return self.intercepts[step] + self.slopes[step] * ratings


@dataclass(frozen=True, eq=False)
class Fading:
    """A time decay as a step function: time t weighs `weights[s]`, for the last `lows[s] <= t`.

    The lows ascend from minus infinity. The last weight is 1, and applies to everything after
    training. A missing time also weighs 1. By default there is no decay.
    """

    lows: Floats = field(default_factory=lambda: np.array([-np.inf]))
    weights: Floats = field(default_factory=lambda: np.ones(1))

    def __call__(self, times: Floats) -> Floats:
        return self.weights[np.searchsorted(self.lows, times, side="right") - 1]  # NaN sorts last


@dataclass(frozen=True, eq=False, kw_only=True)
class Biased:
    """What weights and factors share: a base score, and a way to read ratings.

    base(u, i) = mean + user_bias(u) + item_bias[i]
    user_bias(u) = sum(grade(r) - mean - item_bias[j]) / (n + damping), over u's n ratings now
    x(u, j) = (grade(r(u, j)), minus base(u, j) if `centered`) * fading(the time of r(u, j))

    The user bias is 0 if `damping` is None or the user has no ratings. An item whose bias is NaN
    gets no score; in a user's bias and in x, its bias counts as 0.
    """

    item_bias: Floats
    mean: float = 0.0
    damping: float | None = None
    grading: Grading = field(default_factory=Grading)
    fading: Fading | None = None
    centered: bool = False
    predicts_ratings: bool  # False for a model whose scores only rank
    repeats: bool = False  # whether its lists may hold items that the user has


@dataclass(frozen=True, eq=False, kw_only=True)
class Weights(Biased):
    """A CSR matrix of weights: row r holds `columns[starts[r]:starts[r + 1]]`, ascending.

    The weighted sum is divided by D: 1 if `shrink` is None, else `shrink + sum(|w|)`. No stored
    weight is 0. A user-item pair with no term has no score.
    """

    starts: Offsets
    columns: Indices
    weights: Floats
    shrink: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemWeights(Weights):
    """score(u, i) = base(u, i) + sum(w(j, i) * (x(u, j) + offset(j, i))) / D, over u's items j.

    A row is a rated item j and its columns are the items i that it adds to, so a request
    reads one row for each rating. The support of a score is its number of terms.
    """

    shape_name: ClassVar[str] = "item_weights"
    offsets: Floats | None = None
    leads: bool = False  # `similar` shows an item's row (what it leads to), and not its column


@dataclass(frozen=True, eq=False, kw_only=True)
class Sequences(ItemWeights):
    """score(u, i) = sum(w(j, i) * place_weights[k(u, j)]), over the items j that u rated last.

    It reads as many items as there are `place_weights`.

    k(u, j) = the number of u's ratings with a later time than that of j

    A rating with no time is earlier than any that has one. Of those that share a time, the lower
    item numbers are read first. There is no base, grading, fading, offset or shrink.
    """

    shape_name: ClassVar[str] = "sequences"
    place_weights: Floats
    leads: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Similarities(ItemWeights):
    """The item weights of a built-in model, computed from the item pairs and never stored.

    The support of a score is the sum of `co_raters` over its terms.
    """

    shape_name: ClassVar[str] = "distance"
    co_raters: Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Affinities(Similarities):
    """The weights of `affinity`, which ranks from only some of a user's ratings, their `sources`.

    Each item's score is multiplied by its `lift`, if there is one. Ratings are predicted by a
    separate model, the `predictor`.
    """

    shape_name: ClassVar[str] = "affinity"
    lift: Floats | None = None
    sources: Callable[[Ratings], Ratings]  # selects them; each value is its weight in the average
    predictor: Callable[[], ItemWeights]  # where it has no term, the base score is the prediction


@dataclass(frozen=True, eq=False, kw_only=True)
class UserWeights(Weights):
    """score(u, i) = base(u, i) + sum(w(u, v) * x(v, i)) / D, over u's neighbors v who rated i.

    A row is a user u and its columns are u's neighbors. The support is the number of terms.
    Each item's score is multiplied by its `lift`, if there is one. (A model of item weights has the
    lift multiplied into its weights, but these weights are not per item.)
    """

    shape_name: ClassVar[str] = "user_weights"
    lift: Floats | None = None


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
    item factors, rotated so that its matrix is diagonal: plain SQL can then solve it. The file
    also moves a trained user by the change in their fold-in, whenever their ratings change.

    The support of a score is the item's number of training ratings.
    """

    shape_name: ClassVar[str] = "factors"
    item_support: Indices
    item_factors: Floats  # items x factors
    user_factors: Floats  # users x factors
    user_bias: Floats
    trained: Mask
    ridge: Floats
    spread: Floats
    ordinal: Ordinal | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnItems:
    """score(u, i) = item_weights[i] * sum(fading(t)), over the times t of u's activity on i.

    `trend.activity` defines activity. Only an item that u has a rating for now, and some activity
    on, gets a score. The support is the number of terms.
    """

    shape_name: ClassVar[str] = "own_items"
    item_weights: Floats
    default_weight: float  # for an item that is newer than the model
    fading: Fading | None = None
    predicts_ratings: bool = False
    repeats: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Blend:
    """score(u, i) = intercept + sum(weights[k] * score_k(u, i)), with positive weights.

    An item that no member scores has no score. A member with no score for an item adds nothing. If
    the blend predicts ratings, the sum is then multiplied by (all weights) / (the weights of the
    members that have a score). The support is the sum of the members'. A member is never itself a
    blend, and only the blend's own `repeats` counts.
    """

    shape_name: ClassVar[str] = "blend"
    members: tuple[Member, ...]
    weights: tuple[float, ...]
    intercept: float = 0.0
    predicts_ratings: bool
    repeats: bool = False


Member = ItemWeights | UserWeights | Factors | OwnItems
Model = Member | Blend
