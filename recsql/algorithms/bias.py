"""The rating baseline, and the base that other predictors build on."""

from dataclasses import dataclass

from recsql.core.baseline import baseline
from recsql.core.ratings import Ratings
from recsql.core.residuals import damped_means
from recsql.core.shapes import Factors
from recsql.fitting.settings import NonNegative
from recsql.messages.progress import Progress, silent


@dataclass(frozen=True)
class Bias:
    """Predict the mean rating, moved by how the item is rated and by how the user rates.

    score(u, i) = mean + user_bias[u] + item_bias[i]
    item_bias[i] = sum(r - mean) / (n + damping), over the n ratings of i
    user_bias[u] = sum(r - mean - item_bias[j]) / (n + damping), over the n ratings u has now

    Trains on ratings. Without any, the bias of a user or an item is 0.
    """

    damping: NonNegative = 5.0  # as if everyone had this many more ratings, all average

    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        mean = float(ratings.values.mean())
        bias = damped_means(ratings.items, ratings.values - mean, ratings.n_items, self.damping)
        return baseline(ratings, bias, mean=mean, damping=self.damping)
