"""Turns trained factors into a model that can fold in users who arrive after training.

A new user's factors p normally come from a ridge regression on the factors q of the items that
they rated. The fold-in runs in plain SQL, which cannot solve a linear system, so it uses a
diagonal approximation, in which each factor f is solved on its own:

    p[f] = sum(q[j, f] * x[j]) / (ridge[f] + n * spread[f])

The sum is over the user's n items j, and x[j] is their graded rating, less the biases if the model
predicts ratings. Two steps make the approximation good:

1. The factors are rotated so that the users' factors are uncorrelated, and so are the sums above.
   This changes no trained score.
2. Each factor's `ridge` and `spread` are fitted so that the formula reproduces the trained users'
   factors as closely as it can. They thereby imitate the algorithm that trained the model. If it
   regresses on all items, rated or not, `spread` comes out near 0. If it regresses on the rated
   items only, `spread` comes out near the mean of q[j, f]².
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from recsql.core.parallel import one_blas_thread
from recsql.core.ratings import Floats, Offsets, Ratings
from recsql.core.residuals import residuals
from recsql.core.shapes import Factors, Grading
from recsql.errors import InputError
from recsql.fitting.grades import safe_unit
from recsql.fitting.settings import Bounds

FactorCount = Annotated[int, Bounds(1, 512)]

# The values that are tried for ridge / spread, and for the damping of the user bias. Both act like
# a number of extra ratings that pull an estimate toward 0.
_PRIOR_COUNTS = 2.0 ** np.arange(-2, 16, 0.5)
_TYPICAL_COUNT = 20  # stands in for ridge / spread while the rotation is chosen


@dataclass(frozen=True, eq=False)
class Learned:
    """The factors and biases that an algorithm trained, before the fold-in is fitted.

    score(u, i) = mean + user_bias[u] + item_bias[i] + user_factors[u] . item_factors[i]
    """

    user_factors: NDArray[np.floating]
    item_factors: NDArray[np.floating]
    user_bias: NDArray[np.floating] | float = 0.0
    item_bias: NDArray[np.floating] | float = 0.0
    mean: float = 0.0


def rating_model(ratings: Ratings, learned: Learned, grading: Grading | None = None) -> Factors:
    """A model that predicts ratings; `grading` maps a rating to the scale of the scores."""
    model = _centered(_as_factors(ratings, learned, grading or Grading()), ratings)
    unexplained = model.grading(ratings.values) - model.mean - model.item_bias[ratings.items]
    sums = np.bincount(ratings.users, unexplained, ratings.n_users)
    biases = sums / (ratings.user_counts + _PRIOR_COUNTS[:, None])
    best = np.argmin(((biases - model.user_bias) ** 2).sum(axis=1))
    model = replace(model, predicts_ratings=True, centered=True, damping=float(_PRIOR_COUNTS[best]))
    return _with_fold_in(model, ratings, unexplained - biases[best][ratings.users])


def ranking_model(ratings: Ratings, learned: Learned, grading: Grading) -> Factors:
    """A model that only ranks. Items with no rating in training get no score (a NaN bias)."""
    model = _as_factors(ratings, learned, grading)
    model = replace(model, item_bias=np.where(ratings.item_counts > 0, model.item_bias, np.nan))
    return _with_fold_in(model, ratings, grading(ratings.values))


@one_blas_thread()
def refit_fold_in(model: Factors, ratings: Ratings) -> Factors:
    """Fit a ranking model's fold-in again, after its time decay or item factors have changed."""
    return _with_fold_in(model, ratings, residuals(model, ratings, model.user_bias))


def _as_factors(ratings: Ratings, learned: Learned, grading: Grading) -> Factors:
    trained = ratings.user_counts > 0
    users = learned.user_factors.astype(np.float64) * trained[:, None]
    items = learned.item_factors.astype(np.float64)
    if not np.isfinite(np.vdot(users, users) * np.vdot(items, items)):
        raise InputError("Training diverged. Raise regularization, or rescale very large ratings.")
    return Factors(
        mean=learned.mean,
        user_bias=learned.user_bias + np.zeros(ratings.n_users),
        item_bias=learned.item_bias + np.zeros(ratings.n_items),
        user_factors=users,
        item_factors=items,
        item_support=ratings.item_counts.astype(np.int32),
        trained=trained,
        grading=grading,
        predicts_ratings=False,
        ridge=np.ones(items.shape[1]),
        spread=np.zeros(items.shape[1]),
    )


def _centered(model: Factors, ratings: Ratings) -> Factors:
    """An equivalent model in which the user factors and the item factors each have a mean of 0.

    The means move into the biases, so no score changes. `mean + item_bias` is then the prediction
    for the average user, which is what a user with no ratings should get.
    """
    trained = model.trained
    mean_user = model.user_factors[trained].mean(axis=0)
    mean_item = ratings.item_counts @ model.item_factors / len(ratings)
    users = (model.user_factors - mean_user) * trained[:, None]
    user_bias = model.user_bias + users @ mean_item
    mean_bias = float(user_bias[trained].mean())
    return replace(
        model,
        mean=model.mean + mean_bias,
        user_bias=(user_bias - mean_bias) * trained,
        item_bias=model.item_bias + model.item_factors @ mean_user,
        user_factors=users,
        item_factors=model.item_factors - mean_item,
    )


def _with_fold_in(model: Factors, ratings: Ratings, x: Floats) -> Factors:
    """Rotate the factors, and fit `ridge` and `spread`. `x` has a value for each rating.

    Directions in which all users' factors are 0 are dropped, so there may be fewer factors after.
    """
    users, counts = model.user_factors, ratings.user_counts
    variances, axes = np.linalg.eigh(users.T @ users / model.trained.sum())
    varied = variances > max(1e-30, 1e-12 * variances.max(initial=0))
    axes, deviations = axes[:, varied], np.sqrt(variances[varied])
    items = model.item_factors @ (axes * deviations)
    sums = ratings.matrix(x) @ items
    # Huge sums are scaled down to avoid overflow. `_fit_denominators` copes with tiny ones.
    unit = max(safe_unit(sums), 1.0)
    sums /= unit
    means = sums / (counts + _TYPICAL_COUNT)[:, None]
    rotation = np.linalg.eigh(means.T @ means).eigenvectors[:, ::-1]
    users = users @ (axes / deviations @ rotation)
    ridge, spread = np.multiply(_fit_denominators(sums @ rotation, users, counts), unit)
    return replace(
        model, user_factors=users, item_factors=items @ rotation, ridge=ridge, spread=spread
    )


def _fit_denominators(sums: Floats, users: Floats, counts: Offsets) -> tuple[Floats, Floats]:
    """Each factor's `ridge` and `spread`.

    For each prior in `_PRIOR_COUNTS`, the users' factor is regressed on sum / (n + prior), and the
    prior with the least squared error is kept. Then spread = 1 / slope, and ridge = prior * spread.
    """
    shrinks = 1 / (counts + _PRIOR_COUNTS[:, None])
    # The minimums keep the denominators positive. If the sums do not predict a factor, they give it
    # a huge denominator, so that it folds in as about 0.
    cross_products = np.maximum(shrinks @ (sums * users), 1e-30)
    squares = np.maximum(shrinks**2 @ sums**2, 1e-24)
    best = np.argmax(cross_products**2 / squares, axis=0)
    spread = (squares / cross_products)[best, np.arange(len(best))]
    return _PRIOR_COUNTS[best] * spread, spread
