"""implicit, to which every rating is a like. It has no reader, so pandas reads for it."""

from collections.abc import Sequence
from typing import Any

import implicit
import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.peers import LENGTH, Peer, renamed

threadpool_limits(1, "blas")  # as implicit advises: it runs threads of its own

MODELS = {
    "Cosine": implicit.nearest_neighbours.CosineRecommender,
    "BM25": implicit.nearest_neighbours.BM25Recommender,
    "ALS": implicit.als.AlternatingLeastSquares,
    "BPR": implicit.bpr.BayesianPersonalizedRanking,
}


class Adapter(Peer):
    def __init__(self, path: str) -> None:
        import pandas as pd  # which a saved model does without

        frame = pd.read_csv(path, usecols=["user", "item", "rating"])
        (rows, users), (columns, items) = frame["user"].factorize(), frame["item"].factorize()
        self.users, self.items = [*map(str, users)], [*map(str, items)]
        self.rows = {user: row for row, user in enumerate(self.users)}
        shares = (frame["rating"] / frame["rating"].max()).to_numpy(np.float32)
        self.ratings = csr_matrix((shares, (rows, columns)))

    def train(self, algorithm: str, settings: dict[str, Any]) -> Any:
        options = renamed(settings, k="K", factors="factors", epochs="iterations")
        neighbors = algorithm in ("Cosine", "BM25")
        self.likes = self.ratings.astype(float if neighbors else np.float32)  # as each takes them
        self.likes.data **= options.pop("power", 0)
        if not neighbors:
            options["random_state"] = 0
        model = MODELS[algorithm](**options)
        model.fit(self.likes, show_progress=False)
        return model

    def __getstate__(self) -> dict[str, Any]:
        """Once it has a model, it needs only the likes."""
        return {k: v for k, v in vars(self).items() if k != "ratings" or "model" not in vars(self)}

    def top(self, user: str) -> list[str]:
        return self.tops([user])[0]

    def tops(self, users: Sequence[str]) -> list[list[str]]:
        rows = np.array([self.rows[user] for user in users])
        lists, _ = self.model.recommend(rows, self.likes[rows], N=LENGTH)
        return [[self.items[item] for item in items if item >= 0] for items in lists.tolist()]
