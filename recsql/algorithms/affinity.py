"""The built-in model for real catalogues, as arrays. `sql/score/` has it in SQL."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Ratings
from recsql.core.residuals import damped_means
from recsql.core.shapes import Affinities, Similarities
from recsql.core.trend import lift, now
from recsql.fitting.pair_weights import WHOLE, Scope, pair_weights
from recsql.progress import Progress, silent
from recsql.selfjoin import Pairs

_SOURCES = 50
_FEW_CO_RATINGS = 2000
_DAMPING = 5.0


@dataclass(frozen=True)
class Affinity:
    """Average how strongly a user's best items speak for the target, by how much they are liked.

    w(j, i) = c / n(j) * c / (c + (n(i) - c) / 4) * c / (c + s / v) * c / (c + 10)
    g(u, j) = 1/2 + d * |d| / (2 * (d * d + v)), where d = r(u, j) - mean
    score(u, i) = sum(g * w) / sum(g), over u's 50 highest ratings, the latest first among equals

    c and s are a pair's co-raters and summed squared differences, n counts an item's raters, and v
    is the variance of all ratings. A pair with one co-rater counts only if j has few raters. An
    item with no such pair gets no score.

    On the totals of a log with times, the 50 are u's latest, and each item's score is multiplied
    by its `trend.lift`.

    A predicted rating is that of `bias`, plus the average of what `bias` leaves of u's ratings,
    weighted by (c / (c + s / v)) ** 3 * c / (c + 25) and damped by a weight of 1/2.
    """

    def fit(
        self, ratings: Dataset, seed: int = 0, progress: Progress = silent, scope: Scope = WHOLE
    ) -> Affinities:
        mean, variance = _moments(ratings.values)
        timed_log = ratings.totalled and now(ratings) is not None
        raters = ratings.item_counts
        few_raters = _FEW_CO_RATINGS * np.count_nonzero(ratings.user_counts) / len(ratings)

        def weigh(pairs: Pairs) -> Floats:
            c, of_source = pairs.co_raters, raters[pairs.items]
            overlap = c / of_source * c / (c + (raters[pairs.others] - c) / 4)
            counts = (c > 1) | (of_source <= few_raters)
            return overlap * _agreement(pairs, variance) * c / (c + 10) * counts

        return Affinities(
            **pair_weights(ratings, weigh, scope),
            item_bias=np.zeros(ratings.n_items),
            predicts_ratings=False,
            lift=lift(ratings) if timed_log else None,
            sources=partial(_sources, mean, variance, timed_log),
            predictor=partial(_predictor, ratings, scope),
        )


def _moments(values: Floats) -> tuple[float, float]:
    """The variance of ratings that are all equal is infinite, so that no difference counts."""
    mean, variance = float(values.mean()), float(values.var())
    return mean, variance if variance > 1e-9 * mean * mean else np.inf


def _agreement(pairs: Pairs, variance: float) -> Floats:
    return pairs.co_raters / (pairs.co_raters + pairs.sum_sq_diff / variance)


def _sources(mean: float, variance: float, by_time: bool, ratings: Ratings) -> Ratings:
    keys = [ratings.stamps] if by_time else [ratings.values, ratings.stamps]
    sources = ratings.select(ratings.first(_SOURCES, *keys))
    d = sources.values - mean
    liking = 0.5 + d * np.abs(d) / (2 * (d * d + variance))
    return replace(sources, values=liking / np.bincount(sources.users, liking)[sources.users])


def _predictor(ratings: Ratings, scope: Scope) -> Similarities:
    mean, variance = _moments(ratings.values)

    def weigh(pairs: Pairs) -> Floats:
        return _agreement(pairs, variance) ** 3 * pairs.co_raters / (pairs.co_raters + 25)

    return Similarities(
        **pair_weights(ratings, weigh, scope),
        item_bias=damped_means(ratings.items, ratings.values - mean, ratings.n_items, _DAMPING),
        mean=mean,
        damping=_DAMPING,
        centered=True,
        shrink=0.5,
        predicts_ratings=True,
    )
