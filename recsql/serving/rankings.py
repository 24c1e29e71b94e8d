"""The rankings for one user or visitor. Each serves a batch of one list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from recsql.pipeline import Entry, Ranking
from recsql.serving.model_cache import ModelCache
from recsql.serving.reasons import HISTORY
from recsql.store import Filter, ModelInfo, Purchase, Store, Subject

NEW = "new"  # the name of the ranking of new items, which goes by their descriptions
BOUGHT = "bought"  # and of a user's purchases, by how often


def by_model(
    store: Store, model: ModelInfo, subject: Subject, wanted: Filter, cache: ModelCache
) -> Ranking:
    """By arrays where that is quicker, else in SQL."""
    if subject.is_unknown:
        return OneAtATime(model.name, lambda position, n: [])
    if not model.reads_others and (sources := store.scores.slow_sources(model, subject)):
        from recsql.serving.loaded_model import LoadedModel

        return LoadedModel(store, model, sources).ranking(store, model, subject, wanted)
    if loaded := cache.get(store, model):
        return loaded.ranking(store, model, subject, wanted)
    return SqlRanking(model.name, store, model, subject, wanted, cache, model.baseline)


def by_fallback(
    store: Store, name: str, model: ModelInfo, subject: Subject, wanted: Filter
) -> Ranking:
    return OneAtATime(
        name, lambda position, n: store.scores.top(model, subject, n, wanted, name), name
    )


def by_description(store: Store, subject: Subject, wanted: Filter, cache: ModelCache) -> Ranking:
    """New items, by how like the subject's own they are. Nothing is read until a list needs one."""

    def best(position: int, n: int) -> list[Entry]:
        rank = cache.new_item_ranker(store, wanted)
        return rank(subject.ratings or store.ratings.of_user(subject.key), n) if rank else []

    return OneAtATime(NEW, best, NEW)


def by_purchases(purchases: Sequence[Purchase]) -> Ranking:
    """A user's own items, scored by how many times they bought each."""
    entries = [(item_id, float(times), title, times) for item_id, times, title in purchases]
    return OneAtATime(BOUGHT, lambda position, n: entries[:n], HISTORY)


@dataclass(eq=False)
class OneAtATime(Ranking):
    """A ranking by a function of a list's position and a length."""

    name: str
    best_of: Callable[[int, int], list[Entry]]
    baseline: str | None = None

    def best(self, positions: Sequence[int], n: int) -> list[list[Entry]]:
        return [self.best_of(position, n) for position in positions]


@dataclass(eq=False)
class SqlRanking(Ranking):
    name: str
    store: Store
    model: ModelInfo
    subject: Subject
    wanted: Filter
    cache: ModelCache
    baseline: str | None

    def best(self, positions: Sequence[int], n: int) -> list[list[Entry]]:
        with self.cache.timing(self.model):
            return [self.store.scores.top(self.model, self.subject, n, self.wanted)]

    def contributions(self, position: int, item_id: str) -> Mapping[str, float]:
        item = self.store.catalogue.find(item_id)
        return self.store.scores.contributions(self.model, self.subject, item)
