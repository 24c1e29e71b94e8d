"""Scores and lists from a model of any shape, computed with arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from recsql.core.ordinal import expected_rating
from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings
from recsql.core.residuals import user_biases
from recsql.core.score_rows import BLOCK, PLACES, Sparse, barring, pick_best
from recsql.core.shape_scorers import BaselineScorer, FactorsScorer, ShapeScorer, shape_scorer
from recsql.core.shapes import Affinities, Factors, Model

FIRST_CANDIDATES = 1024  # how many items a factor model scores before it considers the rest
GROWTH = 8  # each further round has this many times as many candidates


@dataclass(frozen=True, eq=False)
class Lists:
    """Parallel arrays, an entry per recommendation: users in the order asked for, best first."""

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
        """The score of each user-item pair, not clipped to the rating scale. NaN is no score."""
        return self.shape.pairs(
            _numbers(users, self.ratings.n_users), _numbers(items, self.ratings.n_items)
        )

    @property
    def predicts(self) -> bool:
        return self.model.predicts_ratings or isinstance(self.model, Affinities)

    def predictions(self, users: Indices, items: Indices, scores: Floats | None = None) -> Floats:
        """The unclipped rating of each user-item pair. Pass `scores` if they are already known."""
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
        asked, n = _numbers(users, self.ratings.n_users), min(int(n), self.ratings.n_items)
        return self._pruned(asked if n > 0 else asked[:0], n, allowed, FIRST_CANDIDATES)

    def _pruned(self, asked: Indices, n: int, allowed: Mask | None, count: int) -> Lists:
        """The lists, skipping the items of a factor model that an upper bound rules out.

        Only the `count` items with the highest bounds are scored. A user whose last score does not
        beat the bound on all the other items gets another round, with more candidates.
        """
        worthwhile = len(asked) >= GROWTH and self.ratings.n_items >= GROWTH * count
        if not (worthwhile and type(self.shape) is FactorsScorer):
            return self._lists(self.shape, asked, n, allowed)
        candidates, bounds = self.shape.top_candidates(count)
        found = self._lists(candidates, asked, n, allowed)
        last = found.ranks == n
        margin = 10 / PLACES * np.maximum(abs(found.scores[last]), 1)
        settled = found.users[last][found.scores[last] - margin > bounds[found.users[last]]]
        rest = self._pruned(asked[~np.isin(asked, settled)], n, allowed, GROWTH * count)
        kept, places = np.isin(found.users, settled), np.zeros(self.ratings.n_users, int)
        places[asked] = np.arange(len(asked))
        order = np.argsort(places[np.append(found.users[kept], rest.users)], kind="stable")
        columns = zip(vars(found).values(), vars(rest).values(), strict=True)
        return Lists(*(np.append(first[kept], more)[order] for first, more in columns))

    def _lists(self, shape: ShapeScorer, asked: Indices, n: int, allowed: Mask | None) -> Lists:
        ratings = self.ratings
        starts = np.zeros_like(ratings.starts) if self.model.repeats else ratings.starts
        rated = Sparse(starts, ratings.items, ratings.values)
        if isinstance(shape, BaselineScorer):
            widths = ratings.user_counts[asked] + n
        else:
            widths = shape.widths(asked)

        def best(span: slice) -> tuple[Offsets, Indices, Floats, Offsets]:
            block = asked[span]
            if isinstance(shape, BaselineScorer):
                rows = shape.best_rows(block, widths[span], allowed)
            else:
                rows = shape.rows(block)
            places, sizes = pick_best(rows, block, rated, n, barring(allowed, ratings.n_items))
            return sizes, rows.items[places], rows.scores[places], rows.support[places]

        # Each block reads all the item factors, so a large catalogue gets more users to a block.
        budget = min(32 * widths.max(initial=0), 16 * BLOCK) * (type(shape) is FactorsScorer)
        blocks = in_parallel(best, spans(widths, max(budget, BLOCK)))
        sizes, items, scores, support = map(np.concatenate, zip(*blocks, strict=True))
        ranks = np.arange(1, len(items) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return Lists(np.repeat(asked, sizes), items, scores, support, ranks)


def _numbers(given: ArrayLike, count: int) -> Indices:
    """User or item numbers, checked here because the compiled loops have no bounds checks."""
    numbers = np.array(given, np.int32)
    if len(numbers) and not 0 <= numbers.min() <= numbers.max() < count:
        raise IndexError(f"numbers must be from 0 to {count - 1}")
    return numbers
