"""The simplest model: a base score and no factors."""

import numpy as np

from recsql.core.ratings import Floats, Ratings
from recsql.core.shapes import Factors


def baseline(
    ratings: Ratings,
    item_bias: Floats,
    *,
    mean: float = 0.0,
    damping: float | None = None,
    predicts_ratings: bool = True,
) -> Factors:
    """mean + user bias + item bias. No user counts as trained, so biases follow new ratings."""
    return Factors(
        item_bias=item_bias,
        mean=mean,
        damping=damping,
        predicts_ratings=predicts_ratings,
        item_support=ratings.item_counts.astype(np.int32),
        item_factors=np.empty((ratings.n_items, 0)),
        user_factors=np.empty((ratings.n_users, 0)),
        user_bias=np.zeros(ratings.n_users),
        trained=np.zeros(ratings.n_users, bool),
        ridge=np.empty(0),
        spread=np.empty(0),
    )
