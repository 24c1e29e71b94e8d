"""Scores and lists from a model of any shape, by arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from recsql.core.ordinal import expected_rating
from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings
from recsql.core.residuals import user_biases
from recsql.core.score_rows import BLOCK, Sparse, barring, pick_best
from recsql.core.shape_scorers import BaselineScorer, shape_scorer
from recsql.core.shapes import Affinities, Factors, Model


@dataclass(frozen=True, eq=False)
class Lists:
    """Recommendations, an entry each: users in the order asked for, each one's best first."""

    users: Indices
    items: Indices
    scores: Floats
    support: Offsets
    ranks: Offsets  # from 1


class Scorer:
    """Scores users by `model`, from `ratings` over the same users and items. Thread-safe."""

    def __init__(self, model: Model, ratings: Ratings) -> None:
        self.model, self.ratings = model, ratings
        self.shape = shape_scorer(model, ratings)

    def scores(self, users: ArrayLike) -> tuple[Floats, Offsets]:
        """Users x items scores and their support, rated items included. NaN is no score."""
        users = _numbers(users, self.ratings.n_users)
        rows = self.shape.rows(users)
        cells = np.repeat(np.arange(len(users)), np.diff(rows.starts)), rows.items
        scores = np.full((len(users), self.ratings.n_items), np.nan)
        support = np.zeros(scores.shape, np.int64)
        scores[cells] = rows.scores
        support[cells] = np.where(np.isnan(rows.scores), 0, rows.support)
        return scores, support

    def pairs(self, users: ArrayLike, items: ArrayLike) -> Floats:
        """The score of each pair, unclipped. NaN is no score."""
        return self.shape.pairs(
            _numbers(users, self.ratings.n_users), _numbers(items, self.ratings.n_items)
        )

    @property
    def predicts(self) -> bool:
        return self.model.predicts_ratings or isinstance(self.model, Affinities)

    def predictions(self, users: Indices, items: Indices, scores: Floats | None = None) -> Floats:
        """The unclipped rating of each pair. A caller that has their `scores` may pass them."""
        if not isinstance(self.model, Affinities):
            return self.as_ratings(users, self.pairs(users, items) if scores is None else scores)
        model = self.model.predictor()
        found = Scorer(model, self.ratings).pairs(users, items)
        base = model.mean + user_biases(model, self.ratings)[users] + model.item_bias[items]
        return np.where(np.isnan(found), base, found)

    def as_ratings(self, users: Indices, scores: Floats) -> Floats:
        """The unclipped ratings that these users' scores predict. Only ordinal models differ."""
        if not isinstance(self.model, Factors) or self.model.ordinal is None:
            return scores
        ordinal, trained = self.model.ordinal, self.model.trained[users, None]
        thresholds = np.where(trained, ordinal.user_thresholds[users], ordinal.thresholds)
        return expected_rating(scores, thresholds, ordinal.levels)

    def lists(self, users: ArrayLike, n: int, allowed: Mask | None = None) -> Lists:
        """Each user's best n allowed items, without their own unless the model `repeats`.

        Scores equal to nine places go to the larger support, then to the lower item number.
        """
        asked, shape, ratings = _numbers(users, self.ratings.n_users), self.shape, self.ratings
        n = min(int(n), ratings.n_items)
        if n < 1:
            asked = asked[:0]
        starts = np.zeros_like(ratings.starts) if self.model.repeats else ratings.starts
        rated = Sparse(starts, ratings.items, ratings.values)
        if isinstance(shape, BaselineScorer):
            widths = ratings.user_counts[asked] + n
        else:
            widths = shape.widths(asked)

        def best(span: slice) -> tuple[Offsets, Indices, Floats, Offsets]:
            block = asked[span]
            if isinstance(shape, BaselineScorer):
                rows = shape.leaders(block, widths[span], allowed)
            else:
                rows = shape.rows(block)
            places, sizes = pick_best(rows, block, rated, n, barring(allowed, ratings.n_items))
            return sizes, rows.items[places], rows.scores[places], rows.support[places]

        blocks = in_parallel(best, spans(widths, BLOCK))
        sizes, items, scores, support = map(np.concatenate, zip(*blocks, strict=True))
        ranks = np.arange(1, len(items) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return Lists(np.repeat(asked, sizes), items, scores, support, ranks)


def _numbers(given: ArrayLike, count: int) -> Indices:
    """User or item numbers, checked here because the compiled loops check nothing."""
    numbers = np.array(given, np.int32)
    if len(numbers) and not 0 <= numbers.min() <= numbers.max() < count:
        raise IndexError(f"numbers must be from 0 to {count - 1}")
    return numbers
