"""LensKit's item kNN: `ItemKNN` on ratings, `ImplicitItemKNN` on who rated what.

By default it stores every neighbor. Given `k` it stores only that many, as recsql does.
"""

from collections.abc import Sequence
from math import nan
from time import perf_counter
from typing import Any

import lenskit
import pandas as pd
from lenskit import batch
from lenskit.data import ItemList, from_interactions_df
from lenskit.knn import ItemKNNScorer

from benchmarks.peers import LENGTH, Peer, renamed

FEEDBACK = {"ItemKNN": "explicit", "ImplicitItemKNN": "implicit"}
TRIED = 50  # lists, to see how long all would take
WORKERS_PAY = 5.0  # seconds; for less work, starting its worker processes costs more than it saves


class Adapter(Peer):
    def __init__(self, path: str) -> None:
        frame = pd.read_csv(path, usecols=["user", "item", "rating"])
        self.data = from_interactions_df(frame.set_axis(["user_id", "item_id", "rating"], axis=1))
        self.keys = {str(key): key for key in self.data.users.ids().tolist()}
        self.users = [*self.keys]

    def train(self, algorithm: str, settings: dict[str, Any]) -> Any:
        self.feedback = FEEDBACK[algorithm]
        scorer = ItemKNNScorer(feedback=self.feedback, **renamed(settings, k="save_nbrs"))
        pipeline = lenskit.topn_pipeline(scorer, n=LENGTH)
        pipeline.train(self.data)
        return pipeline

    def top(self, user: str) -> list[str]:
        return [*map(str, lenskit.recommend(self.model, self.keys[user], LENGTH).ids())]

    def tops(self, users: Sequence[str]) -> list[list[str]]:
        start = perf_counter()
        first = super().tops(users[:TRIED])
        if (perf_counter() - start) * len(users) / TRIED < WORKERS_PAY:
            return first + super().tops(users[TRIED:])
        keys = [self.keys[user] for user in users[TRIED:]]
        found = batch.recommend(self.model, keys, LENGTH)
        return first + [[*map(str, found.lookup(key).ids())] for key in keys]

    def predict(self, users: Sequence[str], items: Sequence[str]) -> list[float] | None:
        if self.feedback == "implicit":
            return None
        keys = {str(key): key for key in self.data.items.ids().tolist()}
        asked: dict[str, list[Any]] = {}
        for user, item in zip(users, items, strict=True):
            if user in self.keys and item in keys:
                asked.setdefault(user, []).append(keys[item])
        scores = {}
        for user, own in asked.items():
            found = lenskit.score(self.model, self.keys[user], ItemList(item_ids=own))
            for key, score in zip(found.ids(), found.scores(), strict=True):
                scores[user, str(key)] = float(score)
        return [scores.get(pair, nan) for pair in zip(users, items, strict=True)]
