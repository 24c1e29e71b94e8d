"""Cornac. Its models get no seed, because with one they train on a single core."""

from collections.abc import Sequence
from math import nan
from typing import Any

import cornac

from benchmarks.peers import LENGTH, Peer, renamed


class Adapter(Peer):
    def __init__(self, path: str) -> None:
        rows = cornac.data.Reader().read(path, fmt="UIR", sep=",", skip_lines=1)
        self.data = cornac.data.Dataset.from_uir(rows)

    def train(self, algorithm: str, settings: dict[str, Any]) -> Any:
        options = renamed(settings, k="k", factors="k", epochs="max_iter")
        return getattr(cornac.models, algorithm)(verbose=False, **options).fit(self.data)

    def top(self, user: str) -> list[str]:
        return self.model.recommend(user, k=LENGTH, remove_seen=True, train_set=self.data)

    def predict(self, users: Sequence[str], items: Sequence[str]) -> list[float] | None:
        if isinstance(self.model, cornac.models.EASE):
            return None
        rows, columns = self.data.uid_map, self.data.iid_map
        return [
            self.model.score(rows[user], columns[item]) if user in rows and item in columns else nan
            for user, item in zip(users, items, strict=True)
        ]
