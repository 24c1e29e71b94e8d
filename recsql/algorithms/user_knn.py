"""User-based nearest neighbors."""

from dataclasses import dataclass

from recsql.algorithms.user_mean import UserMean
from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats
from recsql.core.shapes import UserWeights
from recsql.fitting.knn import Knn
from recsql.fitting.settings import Count, NonNegative
from recsql.messages.progress import Progress


@dataclass(frozen=True)
class UserKnn(Knn):
    """Score an item by what the k users most like this one thought of it.

    rating:   score(u, i) = mean(u) + sum(w(u, v) * (r(v, i) - mean(v))) / D
    ranking:  score(u, i) = sum(w(u, v) * grade(r(v, i)))

    The sums run over u's neighbors v who rated i, and D is base_weight + sum(w(u, v)). The
    similarity w is Pearson's r over the items that both rated, or cosine for ranking, unless set;
    only positive ones are kept. Trains on ratings; `auto` ranks on likes and play counts and
    otherwise predicts ratings. A user who arrives after training has no neighbors and no scores.
    """

    k: Count = 100
    base_weight: NonNegative = 0.6

    def learn(
        self, ratings: Dataset, recency: Floats, seed: int, progress: Progress
    ) -> UserWeights:
        base = UserMean().fit(ratings)
        return UserWeights(**self.weights(ratings, recency, "users", "pearson", base, progress))
