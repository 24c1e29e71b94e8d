"""A scorer for each shape, which computes rows of scores from a model and the current ratings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property

import numpy as np

from recsql.core.dense import DenseSimilarities
from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings
from recsql.core.residuals import folded_factors, latest, residuals, user_biases
from recsql.core.score_rows import BLOCK, PLACES, Rows, Sparse, look_up, sum_terms
from recsql.core.shapes import (
    Affinities,
    Blend,
    Factors,
    ItemWeights,
    Model,
    OwnItems,
    Sequences,
    Similarities,
    UserWeights,
)
from recsql.core.trend import activity

_NO_TILES = np.empty(0, np.int32), np.empty(0, np.int64)


class ShapeScorer(ABC):
    """Scores a block of users. A caller uses `widths` to keep a block's memory bounded."""

    ratings: Ratings

    @abstractmethod
    def widths(self, users: Indices) -> Offsets:
        """An upper bound on the number of items that each user has a score for."""

    @abstractmethod
    def rows(self, users: Indices) -> Rows:
        """Every score of these users."""

    def pairs(self, users: Indices, items: Indices) -> Floats:
        """The score of each user-item pair, NaN where there is none."""
        order = np.argsort(users, kind="stable")
        asked, counts = np.unique(users, return_counts=True)
        starts, items = _starts(counts), items[order]
        found = np.empty(len(users))

        def score(span: slice) -> None:
            places = np.zeros(self.ratings.n_items, np.int64)
            look_up(
                self.rows(asked[span]), starts[span.start : span.stop + 1], items, places, found
            )

        list(in_parallel(score, spans(self.widths(asked), BLOCK)))
        scores = np.empty(len(users))
        scores[order] = found
        return scores


class WeightsScorer(ShapeScorer):
    """Item weights are ratings @ weights; user weights are weights @ ratings."""

    def __init__(self, model: ItemWeights | UserWeights, ratings: Ratings) -> None:
        self.model, self.ratings = model, ratings
        user_bias = user_biases(model, ratings)
        self.user_base = model.mean + user_bias
        signals = Sparse(ratings.starts, ratings.items, residuals(model, ratings, user_bias))
        weights = Sparse(model.starts, model.columns, model.weights)
        self.by_user = isinstance(model, UserWeights)
        self.left, self.right = (weights, signals) if self.by_user else (signals, weights)
        self.offsets = model.offsets if isinstance(model, ItemWeights) else None
        self.counts = model.co_raters if isinstance(model, Similarities) else None
        self.lift = model.lift if isinstance(model, UserWeights | Affinities) else None
        terms = _starts(np.diff(self.right.starts)[self.left.columns])
        self.terms = np.diff(terms[self.left.starts])

    def widths(self, users: Indices) -> Offsets:
        return np.minimum(self.terms[users], self.ratings.n_items)

    def rows(self, users: Indices) -> Rows:
        rows = self._sums(users)
        if self.lift is not None:
            np.multiply(rows.scores, self.lift[rows.items], out=rows.scores)
        return rows

    def _sums(self, users: Indices) -> Rows:
        return _product(
            users,
            self.left,
            self.right,
            room=int(self.widths(users).sum()),
            weights_on_left=self.by_user,
            offsets=self.offsets,
            counts=self.counts,
            shrink=self.model.shrink,
            user_base=self.user_base[users],
            item_base=self.model.item_bias,
        )


class SimilaritiesScorer(WeightsScorer):
    """Uses a dense matrix if most item pairs have a weight and the block has many terms."""

    model: Similarities

    @cached_property
    def dense(self) -> DenseSimilarities:
        return DenseSimilarities(self.model)

    def _sums(self, users: Indices) -> Rows:
        if self.terms[users].sum() > len(self.model.weights) > self.ratings.n_items**2 / 2:
            return self.dense.rows(users, self.left, self.user_base[users])
        return super()._sums(users)


class FactorsScorer(ShapeScorer):
    """Stored factors for trained users, folded-in factors for the rest."""

    def __init__(self, model: Factors, ratings: Ratings) -> None:
        self.model, self.ratings = model, ratings
        user_bias = user_biases(model, ratings)
        self.user_base = model.mean + np.where(model.trained, model.user_bias, user_bias)
        self.user_factors = model.user_factors
        untrained = ~model.trained & (ratings.user_counts > 0)
        if model.item_factors.size and (
            model.user_factors[~model.trained].any() or untrained.any()
        ):
            folded = folded_factors(model, ratings.select(untrained[ratings.users]), user_bias)
            self.user_factors = np.where(model.trained[:, None], model.user_factors, folded)
        self._items: Indices | slice = slice(None)  # the items that it scores
        self._item_factors, self._item_bias = model.item_factors, model.item_bias
        self._tiles = _NO_TILES

    def widths(self, users: Indices) -> Offsets:
        return np.full(len(users), len(self._item_bias))

    def rows(self, users: Indices) -> Rows:
        scores = self.user_factors[users] @ self._item_factors.T
        scores += self._item_bias
        scores += self.user_base[users, None]
        items, support = self._tiles
        if len(items) < scores.size:  # the same for every block, so they are cached
            numbers = np.arange(self.ratings.n_items, dtype=np.int32)[self._items]
            items = np.tile(numbers, len(users))
            support = np.tile(self.model.item_support[self._items].astype(np.int64), len(users))
            self._tiles = items, support
        starts = _starts(self.widths(users))
        return Rows(starts, items[: scores.size], scores.ravel(), support[: scores.size])

    def top_candidates(self, count: int) -> tuple[FactorsScorer, Floats]:
        """A scorer of `count` items, and each user's upper bound on the scores of all others."""
        user_norms, norms, order = self._norms_and_order
        candidates, rest = copy(self), order[count:]
        candidates._items, candidates._tiles = order[:count], _NO_TILES
        candidates._item_factors = self._item_factors[candidates._items]
        candidates._item_bias = self._item_bias[candidates._items]
        bias = np.fmax.reduce(self._item_bias[rest], initial=-np.inf)
        return candidates, self.user_base + bias + user_norms * norms[rest].max(initial=0)

    @cached_property
    def _norms_and_order(self) -> tuple[Floats, Floats, Indices]:
        """The users' norms, the items' norms, and the items by their bound for an average user."""
        user_norms, norms = (
            np.linalg.norm(f, axis=1) for f in (self.user_factors, self._item_factors)
        )
        bounds = self._item_bias + user_norms.mean() * norms
        return user_norms, norms, np.argsort(-bounds).astype(np.int32)

    def pairs(self, users: Indices, items: Indices) -> Floats:
        scores = self.user_base[users] + self.model.item_bias[items]
        for span in spans(np.full(len(users), self.user_factors.shape[1]), BLOCK):
            factors = self.user_factors[users[span]], self.model.item_factors[items[span]]
            scores[span] += np.einsum("pf,pf->p", *factors)
        return scores


class BaselineScorer(FactorsScorer):
    """A model with no factors ranks the items in the same order for every user."""

    @cached_property
    def order(self) -> Indices:
        """The items that have a score, best first."""
        scores = np.rint((self.model.mean + self.model.item_bias) * PLACES)
        order = np.lexsort((-self.model.item_support, -scores))
        return order[~np.isnan(scores[order])].astype(np.int32)

    def best_rows(self, users: Indices, widths: Offsets, allowed: Mask | None) -> Rows:
        """For each user, only the first `widths` allowed items."""
        order = self.order if allowed is None else self.order[allowed[self.order]]
        widths = np.minimum(widths, len(order))
        starts = _starts(widths)
        items = order[np.arange(starts[-1]) - np.repeat(starts[:-1], widths)]
        scores = np.repeat(self.user_base[users], widths) + self.model.item_bias[items]
        return Rows(starts, items, scores, self.model.item_support[items].astype(np.int64))


class OwnItemsScorer(ShapeScorer):
    """Scores each item that the user has a rating for and some activity on."""

    def __init__(self, model: OwnItems, ratings: Ratings) -> None:
        self.ratings = ratings
        users, items, times = activity(ratings)
        place, rated = ratings.find(users, items)
        counts = None if model.fading is None else model.fading(times[rated])
        self.support = np.bincount(place[rated], minlength=len(ratings))
        sums = np.bincount(place[rated], counts, len(ratings))
        self.scores = np.where(self.support > 0, model.item_weights[ratings.items] * sums, np.nan)

    def widths(self, users: Indices) -> Offsets:
        return self.ratings.user_counts[users]

    def rows(self, users: Indices) -> Rows:
        widths = self.widths(users)
        starts = _starts(widths)
        own = np.arange(starts[-1]) + np.repeat(self.ratings.starts[users] - starts[:-1], widths)
        return Rows(starts, self.ratings.items[own], self.scores[own], self.support[own])


class BlendScorer(ShapeScorer):
    """A blend is one more sparse product: its weights @ its members' rows."""

    def __init__(self, model: Blend, ratings: Ratings) -> None:
        self.model, self.ratings = model, ratings
        self.members = [shape_scorer(member, ratings) for member in model.members]
        self.weights = np.array(model.weights, np.float64)

    def widths(self, users: Indices) -> Offsets:
        return np.sum([member.widths(users) for member in self.members], axis=0)

    def rows(self, users: Indices) -> Rows:
        parts = [_scored(member.rows(users)) for member in self.members]
        stacked = Sparse(
            _starts(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.items for part in parts]),
            np.concatenate([part.scores for part in parts]),
        )
        own_rows = np.arange(len(users) * len(parts), dtype=np.int32).reshape(len(parts), -1).T
        mixing = Sparse(
            np.arange(len(users) + 1) * len(parts),
            own_rows.ravel(),
            np.tile(self.weights, len(users)),
        )
        # `sum_terms` takes a count of 0 to mean no term, but a member's support may be 0. So each
        # count is support * unit + 1, and dividing the sum by `unit` drops the ones again.
        unit = len(parts) + 1
        mixed = _product(
            np.arange(len(users), dtype=np.int32),
            mixing,
            stacked,
            room=len(stacked.columns),
            weights_on_left=True,
            offsets=None,
            counts=np.concatenate([part.support for part in parts]) * unit + 1,
            shrink=0.0 if self.model.predicts_ratings else None,
            user_base=np.zeros(len(users)),
            item_base=np.zeros(self.ratings.n_items),
        )
        scale = self.weights.sum() if self.model.predicts_ratings else 1.0
        scores = self.model.intercept + scale * mixed.scores
        return mixed._replace(scores=scores, support=mixed.support // unit)

    def pairs(self, users: Indices, items: Indices) -> Floats:
        scores = np.array([member.pairs(users, items) for member in self.members])
        present = self.weights @ ~np.isnan(scores)
        present[present == 0] = np.nan
        scale = (self.weights.sum() if self.model.predicts_ratings else present) / present
        return self.model.intercept + scale * (self.weights @ np.nan_to_num(scores))


def shape_scorer(model: Model, ratings: Ratings) -> ShapeScorer:
    if isinstance(model, Blend):
        return BlendScorer(model, ratings)
    if isinstance(model, Factors):
        return (FactorsScorer if model.item_factors.size else BaselineScorer)(model, ratings)
    if isinstance(model, OwnItems):
        return OwnItemsScorer(model, ratings)
    if isinstance(model, Sequences):
        return WeightsScorer(model, latest(ratings, model.place_weights))
    if isinstance(model, Affinities):
        return SimilaritiesScorer(model, model.sources(ratings))
    if isinstance(model, Similarities):
        return SimilaritiesScorer(model, ratings)
    return WeightsScorer(model, ratings)


def _starts(sizes: Offsets) -> Offsets:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def _scored(rows: Rows) -> Rows:
    """The rows without their NaNs."""
    keep = ~np.isnan(rows.scores)
    if keep.all():
        return rows
    starts = rows.starts - np.searchsorted(np.flatnonzero(~keep), rows.starts)
    return Rows(starts, rows.items[keep], rows.scores[keep], rows.support[keep])


def _product(
    rows: Indices,
    left: Sparse,
    right: Sparse,
    *,
    room: int,
    weights_on_left: bool,
    offsets: Floats | None,
    counts: Indices | Offsets | None,
    shrink: float | None,
    user_base: Floats,
    item_base: Floats,
) -> Rows:
    """Run `sum_terms` for some rows, which have at most `room` scores in all."""
    out = Rows.blank(len(rows), room)
    sum_terms(
        rows,
        left,
        right,
        weights_on_left,
        np.empty(0) if offsets is None else offsets,
        np.empty(0, np.int32) if counts is None else counts,
        -1.0 if shrink is None else float(shrink),
        user_base,
        item_base,
        np.zeros((len(item_base), 3)),
        out,
    )
    end = out.starts[-1]
    return Rows(out.starts, out.items[:end], out.scores[:end], out.support[:end])
