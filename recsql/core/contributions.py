"""How much each of a user's own items adds to a score, computed with arrays."""

from collections import defaultdict

import numpy as np

from recsql.core.residuals import residuals
from recsql.core.shape_scorers import (
    BlendScorer,
    FactorsScorer,
    OwnItemsScorer,
    ShapeScorer,
    WeightsScorer,
)


def contributions(scorer: ShapeScorer, user: int, item: int) -> dict[int, float]:
    """Contributions by item number. Terms from neighbors, biases and trends are left out."""
    if isinstance(scorer, BlendScorer):
        sums: dict[int, float] = defaultdict(float)
        for member, weight in zip(scorer.members, scorer.weights.tolist(), strict=True):
            for source, value in contributions(member, user, item).items():
                sums[source] += weight * value
        return sums
    if isinstance(scorer, OwnItemsScorer):
        score = scorer.pairs(np.array([user], np.int32), np.array([item], np.int32))[0]
        return {} if np.isnan(score) else {item: float(score)}
    if isinstance(scorer, FactorsScorer):
        return _through_factors(scorer, user, item)
    if isinstance(scorer, WeightsScorer) and not scorer.by_user:
        return _through_weights(scorer, user, item)
    return {}


def _through_weights(scorer: WeightsScorer, user: int, item: int) -> dict[int, float]:
    seen, weights, model = scorer.left, scorer.right, scorer.model
    own = slice(seen.starts[user], seen.starts[user + 1])
    sources = seen.columns[own]
    # Find the item in the row of each rated item, with all the binary searches run at once.
    low, ends = weights.starts[sources], weights.starts[sources + 1]
    high = ends.copy()
    while (searching := low < high).any():
        middle = (low + high) // 2
        beyond = searching & (weights.columns.take(middle, mode="clip") < item)
        low, high = np.where(beyond, middle + 1, low), np.where(beyond, high, middle)
    found = np.flatnonzero(low < ends)
    found = found[weights.columns[low[found]] == item]
    places = low[found]
    w, x = weights.values[places], seen.values[own][found]
    terms = w * (x if scorer.offsets is None else x + scorer.offsets[places])
    terms /= 1 if model.shrink is None else model.shrink + np.abs(w).sum()
    terms *= 1 if scorer.lift is None else scorer.lift[item]
    return dict(zip(sources[found].tolist(), terms.tolist(), strict=True))


def _through_factors(scorer: FactorsScorer, user: int, item: int) -> dict[int, float]:
    model, own = scorer.model, scorer.ratings.of_user(user)
    if np.isnan(model.item_bias[item]) or not model.item_factors.size:
        return {}
    scored = ~np.isnan(model.item_bias[own.items])
    x = residuals(model, own, scorer.user_base[[user]] - model.mean)[scored]
    per_factor = model.item_factors[item] / (model.ridge + scored.sum() * model.spread)
    terms = x * (model.item_factors[own.items[scored]] @ per_factor)
    return dict(zip(own.items[scored].tolist(), terms.tolist(), strict=True))
