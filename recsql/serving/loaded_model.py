"""One user's list by arrays, from what a model knows of items."""

from dataclasses import replace

import numpy as np

from recsql.core.ratings import Mask, Ratings
from recsql.core.scoring import Scorer
from recsql.core.shapes import Member
from recsql.fitting.pair_weights import Scope
from recsql.serving import array_lists
from recsql.store import Entry, Filter, ModelInfo, Store, Subject


class LoadedModel:
    """Each request still reads its user from the file, so a list follows their ratings."""

    def __init__(self, store: Store, model: ModelInfo, sources: list[int] | None = None) -> None:
        """A model that reads pairs gets only those of the items with the keys in `sources`."""
        self._key = model.key
        # Items that arrive after the load all take a spare number, which has no score.
        self._items = store.arrays.items().extended([""])

        def built_in(name: str) -> Member:
            data = replace(store.arrays.snapshot(model.reads_times).data, n_items=len(self._items))
            return array_lists.built_in(name, data, Scope(self._items.of_keys(np.array(sources))))

        self._model = store.arrays.load_model(model.key, None, self._items, built_in)
        self._available: tuple[int, Mask | None] = -1, None

    def top(self, store: Store, subject: Subject, n: int, wanted: Filter) -> list[Entry]:
        model = store.arrays.for_user(self._key, self._model, subject.key)
        if (version := store.catalogue.versions()[1]) != self._available[0]:
            self._available = version, array_lists.available(store, self._items)
        allowed = array_lists.allowed(wanted, self._items, self._available[1])
        scorer, users = Scorer(model, self._matrix(store, subject)), np.zeros(1, np.int32)
        return array_lists.best(scorer, users, n, allowed, self._items, store.catalogue.titles)[0]

    def _matrix(self, store: Store, subject: Subject) -> Ratings:
        """The subject's ratings, as those of the one user of a matrix."""
        keys, values, times = store.arrays.profile(subject.key, subject.ratings)
        items = self._items.of_keys(keys) % len(self._items)  # -1 is the spare
        order, users = items.argsort(), np.zeros(len(items), np.int32)
        return Ratings(users, items[order], values[order], 1, len(self._items), times[order])
