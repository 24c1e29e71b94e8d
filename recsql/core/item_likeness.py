"""How near each item is to the others, by arrays. `sql/score/neighbors.sql` has it in SQL."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.scoring import Scorer
from recsql.core.shapes import Blend, Factors, ItemWeights, Model, Similarities


def likeness_scorer(whole: Model, member: int, n_items: int) -> Scorer:
    """A scorer whose user j has only item j, and whose list for them is that item's neighbors.

    Of a blend, it takes that `member`.
    """
    model = whole.members[member] if isinstance(whole, Blend) else whole
    numbers = np.arange(n_items, dtype=np.int32)
    each_alone = Ratings(numbers, numbers, np.ones(n_items), n_items, n_items)
    if isinstance(model, Factors):
        return Scorer(_cosines(model, each_alone), each_alone)
    assert isinstance(model, ItemWeights)
    return Scorer(_weights(model, n_items), each_alone)


def _cosines(model: Factors, each_alone: Ratings) -> Factors:
    norms = np.linalg.norm(model.item_factors, axis=1)
    related = (norms > 0) & ~np.isnan(model.item_bias)
    units = model.item_factors / np.where(related, norms, np.inf)[:, None]
    bias = np.where(related, 0.0, np.nan)
    return replace(
        baseline(each_alone, bias, predicts_ratings=False),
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
