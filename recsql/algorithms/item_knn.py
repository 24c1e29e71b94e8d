"""Item-based nearest neighbors."""

from dataclasses import dataclass

from recsql.algorithms.bias import Bias
from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats
from recsql.core.shapes import ItemWeights
from recsql.fitting.knn import Knn
from recsql.messages.progress import Progress


@dataclass(frozen=True)
class ItemKnn(Knn):
    """Score an item by what the user thought of the items that count it among their k nearest.

    rating:   score(u, i) = bias(u, i) + sum(w(j, i) * (r(u, j) - bias(u, j))) / D
    ranking:  score(u, i) = sum(w(j, i) * grade(r(u, j)))

    The sums run over u's items j, and D is base_weight + sum(w(j, i)). The similarity w is
    adjusted cosine for rating and cosine for ranking, unless set; only positive ones are kept.
    Trains on ratings; `auto` ranks on likes and play counts and otherwise predicts ratings. An
    item that is no neighbor of anything the user rated has no score.
    """

    def learn(
        self, ratings: Dataset, recency: Floats, seed: int, progress: Progress
    ) -> ItemWeights:
        base = Bias().fit(ratings)
        return ItemWeights(
            **self.weights(ratings, recency, "items", "adjusted-cosine", base, progress)
        )
