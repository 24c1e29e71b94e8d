"""The built-in model for real catalogues, as arrays. `sql/score/` has it in SQL."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recsql.core.affinity import Scale
from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Ratings
from recsql.core.residuals import damped_means
from recsql.core.shapes import Affinities, Similarities
from recsql.core.trend import lift, now
from recsql.fitting.pair_weights import WHOLE, Scope, pair_weights
from recsql.messages.progress import Progress, silent
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.crawled import Crawled
from recsql.selfjoin.cut import Cut, raters_of, weights

_SOURCES = 50
_DAMPING = 5.0


@dataclass(frozen=True)
class Affinity:
    """Average how strongly a user's best items speak for the target, by how much they are liked.

    w(j, i) = c / n(j) * c / (c + (n(i) - c) / 4) * c / (c + s / v) * c / (c + 10)
    g(u, j) = 1/2 + d * |d| / (2 * (d * d + v)), where d = r(u, j) - mean
    score(u, i) = sum(g * w) / sum(g), over u's 50 highest ratings, the latest first among equals

    c and s are a pair's co-raters and summed squared differences, n counts an item's raters, and v
    is the variance of all ratings but outliers. Crawlers count in none of c, s and n. A pair with
    one co-rater counts only if j has few raters. An item with no such pair gets no score.

    On the totals of a log with times, the 50 are u's latest, and each item's score is multiplied
    by its `trend.lift`.

    If the dataset limits its `neighbors`, only the pairs that a `Cut` keeps for j count.

    A predicted rating is that of `bias`, plus the average of what `bias` leaves of u's ratings,
    weighted by (c / (c + s / v)) ** 3 * c / (c + 25) and damped by a weight of 1/2.
    """

    def fit(
        self, ratings: Dataset, seed: int = 0, progress: Progress = silent, scope: Scope = WHOLE
    ) -> Affinities:
        triples = Triples(ratings.users, ratings.items, ratings.values)
        scale, crawled = Scale.of(ratings.users, ratings.values), Crawled(triples, ratings.n_items)
        timed_log = ratings.totalled and now(ratings) is not None
        lifts = lift(ratings) if timed_log else None
        if ratings.neighbors and not scope.kept:
            scope = Scope(kept=_strongest(triples, ratings.n_items, ratings.neighbors, lifts))
        raters = raters_of(triples, ratings.n_items)

        def weigh(pairs: Pairs) -> Floats:
            return weights(crawled.taken_from(pairs), raters, scale)

        return Affinities(
            **pair_weights(ratings, weigh, scope),
            item_bias=np.zeros(ratings.n_items),
            predicts_ratings=False,
            lift=lifts,
            sources=partial(_sources, scale, timed_log),
            predictor=partial(_predictor, ratings, scale, scope),
        )


def _strongest(ratings: Triples, n_items: int, neighbors: int, lifts: Floats | None) -> list[Pairs]:
    from recsql.selfjoin.crawled import strongest

    cut = Cut.of(ratings, neighbors, np.arange(n_items, dtype=np.int32), lifts)
    return [*strongest(ratings, cut)]


def _sources(scale: Scale, by_time: bool, ratings: Ratings) -> Ratings:
    keys = [ratings.stamps] if by_time else [ratings.values, ratings.stamps]
    sources = ratings.select(ratings.first(_SOURCES, *keys))
    d = sources.values - scale.mean
    liking = 0.5 + d * np.abs(d) / (2 * (d * d + scale.variance))
    return replace(sources, values=liking / np.bincount(sources.users, liking)[sources.users])


def _predictor(ratings: Ratings, scale: Scale, scope: Scope) -> Similarities:
    mean = scale.mean

    def weigh(pairs: Pairs) -> Floats:
        c = pairs.co_raters
        return (c / (c + pairs.sum_sq_diff / scale.variance)) ** 3 * c / (c + 25)

    return Similarities(
        **pair_weights(ratings, weigh, scope),
        item_bias=damped_means(ratings.items, ratings.values - mean, ratings.n_items, _DAMPING),
        mean=mean,
        damping=_DAMPING,
        centered=True,
        shrink=0.5,
        predicts_ratings=True,
    )
