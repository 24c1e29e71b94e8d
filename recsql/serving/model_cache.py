"""Keeps models and item descriptions in memory, for a program that asks for many lists."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

from recsql.core import deadline
from recsql.store import Filter, ModelInfo, Store, Version

if TYPE_CHECKING:
    from recsql.serving.descriptions import ItemDescriptions, Ranker
    from recsql.serving.loaded_model import LoadedModel

# Loading a model pays once its lists have taken this long in SQL. A large one takes about as long
# to load as this many of its lists.
SECONDS_IN_SQL, LISTS_IN_SQL = 0.25, 3


@dataclass
class _Usage:
    seconds: float = 0
    lists: int = 0
    loaded: LoadedModel | None = None
    shared_baskets: dict[tuple[str, str], int] = field(default_factory=dict)  # by two item ids
    loading: threading.Lock = field(default_factory=threading.Lock)


class ModelCache:
    """With `always` true every model is cached, and with it false none.

    By default a model is cached once SQL has spent longer on its lists than loading it would take.
    """

    def __init__(self, always: bool | None = None) -> None:
        self._always = always
        self._usage: dict[Version, _Usage] = {}
        self._descriptions: ItemDescriptions | None = None

    def descriptions(self, store: Store) -> ItemDescriptions:
        """They are loaded again whenever a title or a tag has changed."""
        from recsql.serving.descriptions import ItemDescriptions

        if (
            self._descriptions is None
            or self._descriptions.version != store.catalogue.versions()[0]
        ):
            self._descriptions = ItemDescriptions(store)
        return self._descriptions

    def new_item_ranker(self, store: Store, wanted: Filter) -> Ranker | None:
        """None if there is no new item to rank, which spares loading the descriptions."""
        new = store.evidence.new_items(wanted.only)
        return self.descriptions(store).ranker(store, wanted, new) if new else None

    def get(self, store: Store, model: ModelInfo) -> LoadedModel | None:
        """The model in memory, or None if it is to be scored in SQL.

        While one thread loads it the others wait, since their SQL would only slow the load.
        """
        if model.reads_pairs or model.reads_others:  # those change with every write
            return None
        use = self._usage.get(model.version) or self._usage.setdefault(model.version, _Usage())
        pays = use.seconds > SECONDS_IN_SQL and use.lists >= LISTS_IN_SQL
        if not use.loaded and (pays if self._always is None else self._always):
            with deadline.paused(), use.loading:
                from recsql.serving.loaded_model import LoadedModel

                use.loaded = use.loaded or LoadedModel(store, model)
        return use.loaded

    def shared_baskets(
        self, store: Store, model: ModelInfo, item_id: str, other_ids: Sequence[str]
    ) -> list[int]:
        """Counting reads the log, so a model in memory keeps its counts until it is retrained."""
        use = self._usage.get(model.version)
        known = use.shared_baskets if use and use.loaded else {}
        if missing := [id_ for id_ in other_ids if (item_id, id_) not in known]:
            counts = store.history.shared_baskets(item_id, missing)
            known.update(zip(product([item_id], missing), counts, strict=True))
        return [known[item_id, id_] for id_ in other_ids]

    @contextmanager
    def timing(self, model: ModelInfo) -> Iterator[None]:
        """Counts the time of a list in SQL toward caching its model."""
        use, began = self._usage.get(model.version, _Usage()), time.perf_counter()
        yield
        use.seconds += time.perf_counter() - began
        use.lists += 1

    def release_dropped(self, store: Store, in_use: Iterable[ModelInfo] = ()) -> None:
        """Evict the models that any program has dropped or trained again."""
        if self._usage.keys() - {model.version for model in in_use}:
            for version in self._usage.keys() - store.models.versions():
                self._usage.pop(version, None)
