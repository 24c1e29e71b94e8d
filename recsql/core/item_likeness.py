"""How similar each item is to the others, as arrays. `sql/score/neighbors.sql` has it in SQL."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.scoring import Scorer
from recsql.core.shapes import Blend, Factors, ItemWeights, Model, Similarities


def likeness_scorer(whole: Model, member: int, n_items: int) -> Scorer:
    """A scorer whose list for user j is the neighbors of item j.

    It has one made-up user for each item, who has rated only that item. If the model is a blend,
    the neighbors come from the member with the index `member`.
    """
    model = whole.members[member] if isinstance(whole, Blend) else whole
    numbers = np.arange(n_items, dtype=np.int32)
    one_item_each = Ratings(numbers, numbers, np.ones(n_items), n_items, n_items)
    if isinstance(model, Factors):
        return Scorer(_cosines(model, one_item_each), one_item_each)
    assert isinstance(model, ItemWeights)
    return Scorer(_weights(model, n_items), one_item_each)


def _cosines(model: Factors, one_item_each: Ratings) -> Factors:
    norms = np.linalg.norm(model.item_factors, axis=1)
    related = (norms > 0) & ~np.isnan(model.item_bias)
    units = model.item_factors / np.where(related, norms, np.inf)[:, None]
    bias = np.where(related, 0.0, np.nan)
    return replace(
        baseline(one_item_each, bias, predicts_ratings=False),
        item_factors=units,
        user_factors=units,
        user_bias=bias,
        trained=np.ones(len(units), bool),
    )


def _weights(model: ItemWeights, n_items: int) -> ItemWeights:
    bias = np.zeros(n_items)
    if isinstance(model, Similarities):
        return Similarities(
            starts=model.starts,
            columns=model.columns,
            weights=model.weights,
            co_raters=model.co_raters,
            item_bias=bias,
            predicts_ratings=False,
        )
    shown = model.weights if model.centered else np.maximum(model.weights, 0)
    matrix = csr_array((shown, model.columns, model.starts), shape=(n_items, n_items), copy=True)
    matrix.eliminate_zeros()
    if not model.leads:
        matrix = matrix.T.tocsr()
    return ItemWeights(
        starts=matrix.indptr.astype(np.int64),
        columns=matrix.indices.astype(np.int32),
        weights=matrix.data,
        item_bias=bias,
        predicts_ratings=False,
    )
