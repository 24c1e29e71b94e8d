"""What is bought together: item weights learned from baskets in place of users."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, diags_array

from recsql.algorithms.ease import Ease
from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats
from recsql.core.shapes import ItemWeights, Model
from recsql.core.trend import without_repeats
from recsql.errors import InputError
from recsql.fitting.settings import Bounds, Count, Share
from recsql.fitting.strongest import most_rated, strongest_products, weight_fields
from recsql.fitting.timely import Fitted, Timely
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import call

_RARE_NEIGHBORS = 20  # few baskets hold a rare item, so further neighbors are chance
_RARE_SCALE = 0.5  # unlike regression weights, cosines do not share the credit for an item


@dataclass(frozen=True)
class Together(Timely):
    """`ease` on the log's baskets, guests' too. X holds 1 where a basket gained an item.

    score(u, i) = sum(w(j, i)), over the items j of u or of a cart, whatever their ratings

    The regression takes the `max_items` items that are in most baskets. Any other item leads
    to its 20 nearest, by a damped cosine:

    w(j, i) = 0.5 * G[j, i] / sqrt(G[j, j] * G[i, i]),  G = X'X + regularization * I

    With a `window`, items on nearby lines of a basket are tied more strongly than any two in it.
    An item that is in no basket gets no score. It only ranks.
    """

    regularization: Annotated[float, Bounds(0.1, 1e9)] = 15.0
    k: Count = 300
    max_items: Annotated[int, Bounds(2, 40_000)] = 10_000
    discount: Share = 0.5  # a basket of n items weighs (n / mean n) ** -discount in X'X
    window: Count | None = None  # two lines this far apart in a basket count least in X'X

    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> Fitted:
        return super().fit(_baskets(ratings), seed, progress)

    def with_trend(self, model: Model, ratings: Dataset) -> Model:
        return super().with_trend(model, _baskets(ratings)) if self.trend or self.firsts else model

    def learn(
        self, ratings: Dataset, recency: Floats, seed: int, progress: Progress
    ) -> ItemWeights:
        sizes = ratings.user_counts
        lines = recency * (sizes[ratings.users] / sizes[sizes > 0].mean()) ** (-self.discount / 2)
        ease = Ease(self.regularization, self.k, self.max_items, discount=0, window=self.window)
        # From ones, it grades every rating 1.
        model = replace(ease.learn(_in_line_order(ratings), lines, seed, progress), leads=True)

        rare = np.setdiff1d(ratings.items, most_rated(ratings, self.max_items))
        if not len(rare):
            return model
        x = ratings.matrix(lines)
        x = x @ diags_array((x.power(2).sum(axis=0) + self.regularization) ** -0.5)
        near = strongest_products(x.T.tocsr(), x, rare, min(self.k, _RARE_NEIGHBORS), progress)
        common = csr_array((model.weights, model.columns, model.starts), shape=near.shape)
        return replace(model, **weight_fields(common + _RARE_SCALE * near))


def _baskets(ratings: Dataset) -> Dataset:
    """The data with baskets as its users, each of which rates its items 1.

    Only a user's first few lines for an item in a day count. The log keeps its real users, since
    the trend counts people.
    """
    log = ratings.log
    lines = without_repeats(log.select(log.baskets >= 0))
    n_baskets = int(lines.baskets.max(initial=-1)) + 1
    found = replace(lines, users=lines.baskets).totals(n_baskets, ratings.n_items)
    if found.user_counts.max(initial=0) < 2:
        raise InputError(
            "There are no baskets of two or more items to learn from. Import a log of orders with "
            f"{call('import_ratings', ..., basket=...)}, or try ease."
        )
    return Dataset(**vars(replace(found, values=np.ones(len(found)))), log=log, totalled=True)


def _in_line_order(baskets: Dataset) -> Dataset:
    """The baskets with each item's time replaced by the place of its first line in the log."""
    places, kept = baskets.find(baskets.log.baskets, baskets.log.items)
    order = np.full(len(baskets), np.inf)
    np.minimum.at(order, places[kept], np.flatnonzero(kept))
    return replace(baskets, times=order)
