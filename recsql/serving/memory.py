"""Decides which models are kept in memory, for a program that asks for list after list."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from recsql.core import deadline
from recsql.store import ModelInfo, Store, Version

if TYPE_CHECKING:
    from recsql.serving.loaded_model import LoadedModel
    from recsql.serving.new_items import NewItems

# Loading a model pays once its lists have taken this long in SQL. A large one takes about as long
# to load as this many of its lists.
SECONDS_IN_SQL, LISTS_IN_SQL = 0.25, 3


@dataclass
class _Use:
    seconds: float = 0
    lists: int = 0
    loaded: LoadedModel | None = None
    loading: threading.Lock = field(default_factory=threading.Lock)


class Memory:
    """With `wanted` true or false, every model is loaded or none; else those that it pays to."""

    def __init__(self, wanted: bool | None = None) -> None:
        self._wanted = wanted
        self._uses: dict[Version, _Use] = {}
        self._new_items: NewItems | None = None

    def new_items(self, store: Store) -> NewItems:
        """Kept until a title or tag changes."""
        from recsql.serving.new_items import NewItems

        if self._new_items is None or self._new_items.version != store.catalogue.versions()[0]:
            self._new_items = NewItems(store)
        return self._new_items

    def get(self, store: Store, model: ModelInfo) -> LoadedModel | None:
        """While one thread loads it the others wait, rather than slow the load with their SQL."""
        if model.reads_pairs or model.reads_others:  # only the file has those as they are now
            return None
        use = self._uses.get(model.version) or self._uses.setdefault(model.version, _Use())
        pays = use.seconds > SECONDS_IN_SQL and use.lists >= LISTS_IN_SQL
        if not use.loaded and (pays if self._wanted is None else self._wanted):
            with deadline.paused(), use.loading:
                from recsql.serving.loaded_model import LoadedModel

                use.loaded = use.loaded or LoadedModel(store, model)
        return use.loaded

    @contextmanager
    def timing(self, model: ModelInfo) -> Iterator[None]:
        """Around a list in SQL, once `get` has declined."""
        use, began = self._uses.get(model.version, _Use()), time.perf_counter()
        yield
        use.seconds += time.perf_counter() - began
        use.lists += 1

    def release_dropped(self, store: Store, in_use: ModelInfo | None = None) -> None:
        """Let go of the models that any program has dropped or trained again."""
        if self._uses.keys() - {in_use and in_use.version}:
            for version in self._uses.keys() - store.models.versions():
                self._uses.pop(version, None)
