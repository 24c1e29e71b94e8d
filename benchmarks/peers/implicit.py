"""implicit, to which every rating is a like. It has no reader, so pandas reads for it."""

from collections.abc import Sequence
from typing import Any

import implicit
import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.peers import LENGTH, Peer, renamed

threadpool_limits(1, "blas")  # as implicit advises: it runs threads of its own

MODELS = {
    "Cosine": implicit.nearest_neighbours.CosineRecommender,
    "ALS": implicit.als.AlternatingLeastSquares,
    "BPR": implicit.bpr.BayesianPersonalizedRanking,
}


class Adapter(Peer):
    def __init__(self, path: str) -> None:
        frame = pd.read_csv(path, usecols=["user", "item"])
        (rows, users), (columns, items) = frame["user"].factorize(), frame["item"].factorize()
        self.users, self.items = [*map(str, users)], [*map(str, items)]
        self.rows = {user: row for row, user in enumerate(self.users)}
        self.likes = csr_matrix((np.ones(len(frame), np.float32), (rows, columns)))

    def train(self, algorithm: str, settings: dict[str, int]) -> Any:
        options = renamed(settings, k="K", factors="factors", epochs="iterations")
        if algorithm == "Cosine":
            self.likes = self.likes.astype(float)  # its neighbor models take doubles only
        else:
            options["random_state"] = 0
        model = MODELS[algorithm](**options)
        model.fit(self.likes, show_progress=False)
        return model

    def top(self, user: str) -> list[str]:
        return self.tops([user])[0]

    def tops(self, users: Sequence[str]) -> list[list[str]]:
        rows = np.array([self.rows[user] for user in users])
        lists, _ = self.model.recommend(rows, self.likes[rows], N=LENGTH)
        return [[self.items[item] for item in items if item >= 0] for items in lists.tolist()]
