"""Surprise, which has no call for a list: its manual predicts each unrated item in turn."""

from collections.abc import Sequence
from heapq import nlargest
from math import nan
from typing import Any

import surprise

from benchmarks.peers import LENGTH, Peer, renamed

OPTIONS: dict[str, dict[str, Any]] = {
    "KNNBasic": {"sim_options": {"name": "msd", "user_based": False}},
    "KNNBaseline": {"sim_options": {"name": "pearson_baseline", "user_based": False}},
    "SVD": {"random_state": 0},
}


class Adapter(Peer):
    def __init__(self, path: str) -> None:
        reader = surprise.Reader(line_format="user item rating", sep=",", skip_lines=1)
        self.data = surprise.Dataset.load_from_file(path, reader).build_full_trainset()

    def train(self, algorithm: str, settings: dict[str, Any]) -> Any:
        options = OPTIONS.get(algorithm, {}) | renamed(
            settings, k="k", factors="n_factors", epochs="n_epochs"
        )
        return getattr(surprise, algorithm)(**options).fit(self.data)

    def top(self, user: str) -> list[str]:
        rated = {item for item, _ in self.data.ur[self.data.to_inner_uid(user)]}
        items = (self.data.to_raw_iid(item) for item in self.data.all_items() if item not in rated)
        return nlargest(LENGTH, items, key=lambda item: self.model.predict(user, item).est)

    def predict(self, users: Sequence[str], items: Sequence[str]) -> list[float]:
        found = (self.model.predict(*pair, clip=False) for pair in zip(users, items, strict=True))
        return [nan if each.details["was_impossible"] else each.est for each in found]
