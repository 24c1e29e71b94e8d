"""Other recommenders behind one interface. A peer's module imports that peer and no other."""

from __future__ import annotations

import json
import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Self

LENGTH = 10  # of a list


class Peer(ABC):
    """Reads a CSV file of users, items and ratings when it is made. Ids are text."""

    model: Any
    users: Sequence[str]

    @abstractmethod
    def __init__(self, path: str) -> None: ...

    @abstractmethod
    def train(self, algorithm: str, settings: dict[str, Any]) -> Any:
        """A trained model. Settings have recsql's names for k, factors and epochs."""

    @abstractmethod
    def top(self, user: str) -> list[str]:
        """The best unrated items."""

    def tops(self, users: Sequence[str]) -> list[list[str]]:
        """Many lists, in the peer's fastest way."""
        return [self.top(user) for user in users]

    def predict(self, users: Sequence[str], items: Sequence[str]) -> list[float] | None:
        """Ratings, with NaN where the model has none; None from a model that only ranks."""
        return None

    def fit(self, spec: str) -> Self:
        """Train the peer's algorithm that a spec such as `MF:factors=100,epochs=20` names."""
        self.model = self.train(*parsed(spec))
        return self

    def print_all(self) -> None:
        lists = zip(self.users, self.tops(self.users), strict=True)
        sys.stdout.writelines(f"{user},{item}\n" for user, items in lists for item in items)

    def save(self, path: str) -> None:
        with Path(path).open("wb") as file:
            pickle.dump(self, file, pickle.HIGHEST_PROTOCOL)


def read(name: str) -> Peer:
    """The peer of that name, holding the ratings in the current folder."""
    return import_module(f"{__name__}.{name.lower()}").Adapter("ratings.csv")


def load(path: str) -> Peer:
    """A saved peer. Pickling is how Surprise's `dump` and LensKit save a model."""
    with Path(path).open("rb") as file:
        return pickle.load(file)


def parsed(spec: str) -> tuple[str, dict[str, Any]]:
    algorithm, _, text = spec.partition(":")
    pairs = (pair.split("=") for pair in text.split(",") if pair)
    return algorithm, {key: json.loads(value) for key, value in pairs}


def renamed(settings: dict[str, Any], **names: str) -> dict[str, Any]:
    return {names.get(key, key): value for key, value in settings.items()}
