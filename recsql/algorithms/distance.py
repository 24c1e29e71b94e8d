"""The built-in model, computed for any ratings, so that it can be evaluated and blended."""

from dataclasses import dataclass

import numpy as np

from recsql.core.ratings import Ratings
from recsql.core.shapes import Similarities
from recsql.errors import RecsqlError
from recsql.progress import Progress, silent
from recsql.selfjoin import Triples, duck, pair_bound

MOST_PAIRS = 100_000_000  # about 5 GB in memory


@dataclass(frozen=True)
class Distance:
    """Average a user's ratings, weighted by how close each item's ratings are to the target's.

    S(i, j) = 1 / (1 + sum((r(v, i) - r(v, j)) ** 2)), over the users v who rated both
    score(u, i) = sum(S(i, j) * r(u, j)) / sum(S(i, j)), over the items j that u rated

    It uses all ratings. An item that shares no rater with any of u's gets no score.
    """

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Similarities:
        joined_rows = int(ratings.user_counts @ ratings.user_counts)
        bound = pair_bound(joined_rows, int(np.count_nonzero(ratings.item_counts)))
        if bound > MOST_PAIRS:
            raise RecsqlError(
                f"`distance` could have {bound:,} pairs here, and at most {MOST_PAIRS:,} are held "
                "in memory. Choose a trained model, such as als."
            )
        counts = np.zeros(ratings.n_items, np.int64)
        others, weights, co_raters = [], [], []
        with duck.item_pairs(Triples(ratings.users, ratings.items, ratings.values)) as blocks:
            for pairs in blocks:
                counts += np.bincount(pairs.items, minlength=ratings.n_items)
                others.append(pairs.others.astype(np.int32))
                weights.append(1 / (1 + pairs.sum_sq_diff))
                co_raters.append(pairs.co_raters)
        return Similarities(
            starts=np.concatenate([[0], np.cumsum(counts)]),
            columns=np.concatenate(others),
            weights=np.concatenate(weights),
            co_raters=np.concatenate(co_raters),
            item_bias=np.zeros(ratings.n_items),
            shrink=0.0,
            predicts_ratings=True,
        )
