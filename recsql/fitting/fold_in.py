"""Turn trained factors into a model that also serves users who arrive later.

Plain SQL cannot solve a linear system, so a late user's ridge regression must be diagonal:

    p[f] = sum(q[j, f] * x[j]) / (ridge[f] + n * spread[f])

The factors are rotated, leaving every trained score as it was, until the users'
factors are uncorrelated and so are those sums. Each factor's `ridge` and `spread` are then the
ones that best give the trained users their own factors back. They so take on the regularization
of whichever algorithm trained them: a regression on the whole row has a `spread` near 0, and one
on the rated items alone a `spread` near the mean of q[j, f]².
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

# The candidates for ridge / spread, and for the damping of the user bias, counted in ratings.
_PRIOR_COUNTS = 2.0 ** np.arange(-2, 16, 0.5)
_TYPICAL_COUNT = 20


@dataclass(frozen=True, eq=False)
class Learned:
    """score(u, i) = mean + user_bias[u] + item_bias[i] + user_factors[u] . item_factors[i]"""

    user_factors: NDArray[np.floating]
    item_factors: NDArray[np.floating]
    user_bias: NDArray[np.floating] | float = 0.0
    item_bias: NDArray[np.floating] | float = 0.0
    mean: float = 0.0


def rating_model(ratings: Ratings, learned: Learned, grading: Grading | None = None) -> Factors:
    """A model that predicts ratings; `grading` maps a rating to the scale of the scores."""
    model = _centered(_unrotated(ratings, learned, grading or Grading()), ratings)
    left = model.grading(ratings.values) - model.mean - model.item_bias[ratings.items]
    sums = np.bincount(ratings.users, left, ratings.n_users)
    biases = sums / (ratings.user_counts + _PRIOR_COUNTS[:, None])
    best = np.argmin(((biases - model.user_bias) ** 2).sum(axis=1))
    model = replace(model, predicts_ratings=True, centered=True, damping=float(_PRIOR_COUNTS[best]))
    return _diagonal(model, ratings, left - biases[best][ratings.users])


def ranking_model(ratings: Ratings, learned: Learned, grading: Grading) -> Factors:
    """A model that only ranks, and leaves out the items that it never saw rated."""
    model = _unrotated(ratings, learned, grading)
    model = replace(model, item_bias=np.where(ratings.item_counts > 0, model.item_bias, np.nan))
    return _diagonal(model, ratings, grading(ratings.values))


@one_blas_thread()
def refit_fold_in(model: Factors, ratings: Ratings) -> Factors:
    """A ranking model whose fading or item factors have changed, with a fold-in to match."""
    return _diagonal(model, ratings, residuals(model, ratings, model.user_bias))


def _unrotated(ratings: Ratings, learned: Learned, grading: Grading) -> Factors:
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
    """The same scores, with what all users or all items share moved into the biases.

    The base alone is then the prediction for the average user, as a newcomer's should be.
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


def _diagonal(model: Factors, ratings: Ratings, x: Floats) -> Factors:
    """Rotate the factors and fit the fold-in. Directions that no user has are dropped."""
    users, counts = model.user_factors, ratings.user_counts
    variances, axes = np.linalg.eigh(users.T @ users / model.trained.sum())
    varied = variances > max(1e-30, 1e-12 * variances.max(initial=0))
    axes, deviations = axes[:, varied], np.sqrt(variances[varied])
    items = model.item_factors @ (axes * deviations)
    sums = ratings.matrix(x) @ items
    unit = max(safe_unit(sums), 1.0)  # tiny sums are left to the floors in `_denominators`
    sums /= unit
    means = sums / (counts + _TYPICAL_COUNT)[:, None]
    rotation = np.linalg.eigh(means.T @ means).eigenvectors[:, ::-1]
    users = users @ (axes / deviations @ rotation)
    ridge, spread = np.multiply(_denominators(sums @ rotation, users, counts), unit)
    return replace(
        model, user_factors=users, item_factors=items @ rotation, ridge=ridge, spread=spread
    )


def _denominators(sums: Floats, users: Floats, counts: Offsets) -> tuple[Floats, Floats]:
    """For each factor, least squares of the users' factor on sum / (n + prior), over priors."""
    shrinks = 1 / (counts + _PRIOR_COUNTS[:, None])
    # The floors silence a factor that the sums say nothing about, and keep denominators positive.
    agreement = np.maximum(shrinks @ (sums * users), 1e-30)
    size = np.maximum(shrinks**2 @ sums**2, 1e-24)
    best = np.argmax(agreement**2 / size, axis=0)
    spread = (size / agreement)[best, np.arange(len(best))]
    return _PRIOR_COUNTS[best] * spread, spread
