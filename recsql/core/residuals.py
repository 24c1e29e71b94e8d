"""How a model reads ratings: the user biases and the x that `shapes.Biased` defines."""

from dataclasses import replace

import numpy as np

from recsql.core.ratings import Floats, Indices, Ratings
from recsql.core.shapes import Biased, Factors


def damped_means(rows: Indices, values: Floats, n_rows: int, damping: float = 0.0) -> Floats:
    """Each row's sum(values) / (count + damping); 0 for a row with no values."""
    counts = np.bincount(rows, minlength=n_rows)
    return np.bincount(rows, values, n_rows) / np.where(counts > 0, counts + damping, 1)


def user_biases(model: Biased, ratings: Ratings) -> Floats:
    """Every user's bias, from their ratings."""
    if model.damping is None:
        return np.zeros(ratings.n_users)
    return damped_means(
        ratings.users, _minus_item_base(model, ratings), ratings.n_users, model.damping
    )


def residuals(model: Biased, ratings: Ratings, user_bias: Floats) -> Floats:
    """x(u, j) for every rating."""
    if model.centered:
        x = _minus_item_base(model, ratings) - user_bias[ratings.users]
    else:
        x = model.grading(ratings.values)
    return x if model.fading is None else x * model.fading(ratings.stamps)


def folded_factors(model: Factors, ratings: Ratings, user_bias: Floats) -> Floats:
    """Every user's factors by the fold-in that `shapes.Factors` defines."""
    scored = ~np.isnan(model.item_bias[ratings.items])
    x = np.where(scored, residuals(model, ratings, user_bias), 0)
    divisors = (
        model.ridge + np.bincount(ratings.users, scored, ratings.n_users)[:, None] * model.spread
    )
    sums = ratings.matrix(x) @ model.item_factors
    return np.divide(sums, divisors, out=np.zeros_like(sums), where=divisors != 0)


def latest(ratings: Ratings, place_weights: Floats) -> Ratings:
    """The ratings that `shapes.Sequences` reads, each with its position's weight as its value."""
    kept = ratings.select(ratings.first(len(place_weights), ratings.stamps))
    ages = np.unique(-kept.stamps, return_inverse=True)[1]  # all NaNs share the last rank
    keys = kept.users.astype(np.int64) << 32 | ages
    later = np.searchsorted(np.sort(keys), keys) - kept.starts[kept.users]
    return replace(kept, values=place_weights[later])


def _minus_item_base(model: Biased, ratings: Ratings) -> Floats:
    item_bias = model.item_bias[ratings.items]
    item_bias[np.isnan(item_bias)] = 0
    return model.grading(ratings.values) - model.mean - item_bias
