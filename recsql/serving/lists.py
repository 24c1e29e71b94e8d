"""The one way from a request to lists: pick the scorer, then have its rankings arranged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from recsql.errors import InputError
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import option
from recsql.rows import Recommendation
from recsql.serving.arranging import arranged
from recsql.serving.memory import Memory
from recsql.serving.request import NEW, Ranking, Request, Scored
from recsql.store import Entry, Filter, ModelInfo, Rated, Store, Subject

if TYPE_CHECKING:
    from recsql.serving.new_items import Ranker


def lists(
    store: Store, request: Request, memory: Memory, progress: Progress = silent
) -> Iterator[Recommendation]:
    """Everyone's lists need the store only until this returns; one user's, until they are read."""
    if request.subject is not None:
        scored = _one_user(store, request, request.subject, memory)
        return arranged(scored, request, store.catalogue.tags, store.catalogue.titles)
    from recsql.serving.all_users import AllUsers

    new = _new_ranker(store, request, memory) if request.new or request.fallback else _no_new_items
    everyone = AllUsers(store, request.model, request.fallback, timed=new is not _no_new_items)
    tags = store.catalogue.tags() if request.max_per_tag else {}
    return chain.from_iterable(
        arranged(scored, request, lambda _: tags, everyone.titles)
        for scored in everyone.scored(request, new, progress)
    )


def _one_user(store: Store, request: Request, subject: Subject, memory: Memory) -> Scored:
    model = store.models.find(request.model, subject.user_id)
    memory.release_dropped(store, model)
    if model.shape == "user_weights" and subject.ratings and not (subject.key or request.fallback):
        raise InputError(
            f"{model.name} knows only the neighbors of the users it was trained on. "
            f"For a visitor, choose another, such as {option('model', 'affinity')}."
        )

    ranking = _ranking(store, model, subject, request.wanted, memory)

    def best(by: str | None, n: int) -> list[Entry]:
        if by == NEW:
            rated = subject.ratings or store.ratings.of_user(subject.key)
            return _new_ranker(store, request, memory)(rated, n)
        if by:
            return store.scores.top(model, subject, n, request.wanted, by)
        return [] if subject.is_unknown else ranking.best(n)

    turned_down = store.events.turned_down(subject.user_id or "")
    return Scored(subject.user_id, model.name, best, ranking.contributions, turned_down)


def _new_ranker(store: Store, request: Request, memory: Memory) -> Ranker:
    """The descriptions are loaded only if there is a new item to rank."""
    new = store.evidence.new_items(request.wanted.only)
    return memory.new_items(store).ranker(store, request.wanted, new) if new else _no_new_items


def _no_new_items(rated: Sequence[Rated], n: int) -> list[Entry]:
    return []


def _ranking(
    store: Store, model: ModelInfo, subject: Subject, wanted: Filter, memory: Memory
) -> Ranking:
    """By arrays where that is quicker, else in SQL."""
    if not subject.is_unknown:
        if not model.reads_others and (sources := store.scores.slow_sources(model, subject)):
            from recsql.serving.loaded_model import LoadedModel

            return LoadedModel(store, model, sources).ranking(store, subject, wanted)
        if loaded := memory.get(store, model):
            return loaded.ranking(store, subject, wanted)

    def best(n: int) -> list[Entry]:
        with memory.timing(model):
            return store.scores.top(model, subject, n, wanted)

    def contributions(item_id: str) -> dict[str, float]:
        return store.scores.contributions(model, subject, store.catalogue.find(item_id))

    return Ranking(best, contributions)
