"""Finds the weights of a blend from ratings that its members did not train on."""

from collections.abc import Sequence

import numpy as np

from recsql.core.ratings import Floats, Indices, Offsets, Ratings
from recsql.core.scoring import Scorer

_DEPTH = 30  # of the lists that are judged; deeper than those shown, which steadies the weights
_ROUNDS = 12
_MOST_USERS = 5_000


def score_deviation(scorer: Scorer) -> float:
    """The standard deviation of a user's scores for what may be listed, or 1 if they do not vary.

    It is taken over a sample of users. A missing score counts as 0, as it does in a blend.
    """
    ratings = scorer.ratings
    users = _sample(np.flatnonzero(ratings.user_counts), min(500, 5_000_000 // ratings.n_items))
    scores = np.nan_to_num(scorer.scores(users)[0])
    listable = ratings.matrix(np.ones(len(ratings), np.float32))[users].toarray() == 0
    listable |= scorer.model.repeats
    listable &= ratings.item_counts > 0
    if not listable.any():
        return 1.0
    means = (scores * listable).sum(axis=1) / np.maximum(listable.sum(axis=1), 1)
    deviation = float((scores - means[:, None])[listable].std())
    return deviation if deviation > 1e-9 * np.abs(scores).max() else 1.0


def rating_weights(scorers: Sequence[Scorer], held_out: Ratings) -> Floats:
    """Non-negative least squares of the ratings on the members' predictions, about the mean."""
    from scipy.optimize import nnls

    mean = scorers[0].ratings.values.mean()
    scores = np.array([scorer.pairs(held_out.users, held_out.items) for scorer in scorers]) - mean
    present = ~np.isnan(scores)
    others = np.nansum(scores, axis=0) / np.maximum(present.sum(axis=0), 1)
    return nnls(np.where(present, scores, others).T, held_out.values - mean)[0]


def ranking_weights(scorers: Sequence[Scorer], gains: Ratings) -> Floats:
    """Weights for standardized members whose lists find the held-out `gains` early.

    Each round gives one more vote to the member that helps most (Caruana et al., 2004). Unlike a
    free search, this seldom fits the noise.
    """
    ratings = scorers[0].ratings
    judged = np.flatnonzero((gains.user_counts > 0) & (ratings.user_counts > 0))
    users = _sample(judged, min(_MOST_USERS, 200_000_000 // ratings.n_items))
    votes = np.zeros(len(scorers))
    if not len(users):
        return votes
    scores, worth = _candidates(scorers, users, gains)
    discounts = 1 / np.log2(np.arange(2, _DEPTH + 2))
    worth /= np.cumsum(discounts)[np.minimum(gains.user_counts[users], _DEPTH) - 1, None]

    def quality(blended: Floats) -> float:
        best = np.argsort(-blended, axis=1)[:, :_DEPTH]
        return float(np.take_along_axis(worth, best, axis=1).sum(axis=0) @ discounts)

    total = np.zeros_like(worth)
    for _ in range(_ROUNDS):
        winner = np.argmax([quality(total + member) for member in scores])
        votes[winner] += 1
        total += scores[winner]
    return votes / _ROUNDS


def _candidates(scorers: Sequence[Scorer], users: Indices, gains: Ratings) -> tuple[Floats, Floats]:
    """For the items that any member lists: members x users x places scores, and their gains."""
    n_items = gains.n_items
    lists = [scorer.lists(users, _DEPTH) for scorer in scorers]
    pairs = np.unique(np.concatenate([one.users * np.int64(n_items) + one.items for one in lists]))
    who, what = np.divmod(pairs, n_items)
    cells = np.searchsorted(users, who), np.arange(len(who)) - np.searchsorted(who, who)
    width = max(_DEPTH, cells[1].max(initial=0) + 1)
    scores, worth = (
        np.full((len(scorers), len(users), width), -np.inf),
        np.zeros((len(users), width)),
    )
    if len(pairs):
        for member, scorer in zip(scores, scorers, strict=True):
            member[cells] = np.nan_to_num(scorer.pairs(who, what)) / score_deviation(scorer)
        worth[cells] = gains.matrix()[who, what]
    return scores, worth


def _sample(users: Offsets, most: int) -> Indices:
    """At most `most` users, and at least one if there are any, evenly spaced."""
    return users[:: len(users) // max(most, 1) + 1].astype(np.int32)
