"""Metrics of single scores: how many exist, and how close they come to the test ratings."""

import numpy as np

from recsql.algorithms.bias import Bias
from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask
from recsql.core.score_rows import BLOCK, PLACES
from recsql.core.scoring import Scorer
from recsql.core.shapes import Factors
from recsql.evaluation.splits import Split


def errors(scorer: Scorer, split: Split, scores: Floats | None = None) -> dict[str, float]:
    """`mae` and `rmse` on the test pairs."""
    found = misses(scorer, split, scores)
    return {"mae": np.abs(found).mean(), "rmse": np.sqrt(np.mean(found**2))}


def misses(scorer: Scorer, split: Split, scores: Floats | None = None) -> Floats:
    """Each test pair's prediction less its rating, with `bias` standing in for NaN."""
    train, test = split.train, split.test
    predicted = scorer.predictions(test.users, test.items, scores).copy()
    if (missing := np.isnan(predicted)).any():
        stand_in = Scorer(Bias().fit(train), train)
        predicted[missing] = stand_in.pairs(test.users[missing], test.items[missing])
    return np.clip(predicted, train.values.min(), train.values.max()) - test.values


def correlations(split: Split, scores: Floats) -> dict[str, float]:
    """`pearson` and `spearman`; left out if no user has both scores and ratings that vary."""
    covered = ~np.isnan(scores)
    users, scores, ratings = split.test.users[covered], scores[covered], split.test.values[covered]
    score_ranks, rating_ranks = _ranks(users, np.rint(scores * PLACES)), _ranks(users, ratings)
    defined = (_products(users, score_ranks, score_ranks) > 0) & (
        _products(users, rating_ranks, rating_ranks) > 0
    )
    if not defined.any():
        return {}
    return {
        "pearson": _mean_correlation(users, scores, ratings, defined),
        "spearman": _mean_correlation(users, score_ranks, rating_ranks, defined),
    }


def coverage_of_all(scorer: Scorer, split: Split) -> float:
    """The share of all pairs of a user and an item, rated in either part, that have a score."""
    users = np.flatnonzero(split.warm | (split.test.user_counts > 0)).astype(np.int32)
    items = split.candidates | (split.test.item_counts > 0)
    if isinstance(scorer.model, Factors):
        return float(np.mean(~np.isnan(scorer.model.item_bias[items])))

    def count(span: slice) -> int:
        rows = scorer.shape.rows(users[span])
        return int(np.count_nonzero(~np.isnan(rows.scores) & items.take(rows.items)))

    scored = sum(in_parallel(count, spans(scorer.shape.widths(users), BLOCK)))
    return scored / (len(users) * int(items.sum()))


def _ranks(users: Indices, values: Floats) -> Floats:
    """Ranks within each user, up to a constant, with ties given their mean rank."""
    levels = np.unique(values, return_inverse=True)[1]
    keys = users.astype(np.int64) * len(values) + levels
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - sizes / 2)[group]


def _products(users: Indices, x: Floats, y: Floats) -> Floats:
    """Each user's sum of the products of x and y about their means."""
    counts = np.bincount(users)[users]
    x, y = (values - np.bincount(users, values)[users] / counts for values in (x, y))
    return np.bincount(users, x * y).astype(float)


def _mean_correlation(users: Indices, x: Floats, y: Floats, defined: Mask) -> float:
    # Each user's values are brought near 1, or the squares of tiny ones would vanish.
    x, y = (np.ldexp(v, -np.frexp(np.bincount(users, np.abs(v)))[1][users]) for v in (x, y))
    xy, xx, yy = (_products(users, *pair)[defined] for pair in ((x, y), (x, x), (y, y)))
    return float(np.mean(xy / np.sqrt(xx) / np.sqrt(yy)))
