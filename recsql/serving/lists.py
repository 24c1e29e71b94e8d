"""The one way from a request to lists: pick the scorer, fill, and rank."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from recsql.errors import InputError
from recsql.progress import Progress, silent
from recsql.remedies import option
from recsql.rows import Recommendation
from recsql.serving.memory import Memory
from recsql.serving.request import Request, Scored
from recsql.store import Entry, ModelInfo, Store, Subject


def lists(
    store: Store, request: Request, memory: Memory, progress: Progress = silent
) -> Iterator[Recommendation]:
    """Everyone's lists need the store only until this returns; one user's, until they are read."""
    if request.subject is None:
        from recsql.serving.all_users import AllUsers

        scored = AllUsers(store, request.model, request.fallback).scored(request, progress)
        return chain.from_iterable(_ranked(each, request) for each in scored)
    subject = request.subject
    model = store.models.find(request.model, subject.user_id)
    memory.release_dropped(store, model)
    entries = _best(store, request, subject, model, memory)
    by_fallback = partial(store.scores.top, model, subject, request.n, request.wanted)
    return _ranked(Scored(subject.user_id, model.name, entries, by_fallback), request)


def _best(
    store: Store, request: Request, subject: Subject, model: ModelInfo, memory: Memory
) -> list[Entry]:
    if subject.is_unknown:
        return []
    if model.shape == "user_weights" and subject.ratings is not None and not request.fallback:
        raise InputError(
            f"{model.name} knows only the neighbors of the users it was trained on. "
            f"For a visitor, choose another, such as {option('model', 'affinity')}."
        )
    in_sql = partial(store.scores.top, model, subject, request.n, request.wanted)
    if model.reads_others:  # which change, and only the file has them
        return in_sql()
    if model.reads_pairs:
        if not (sources := store.scores.slow_sources(model, subject)):
            return in_sql()
        from recsql.serving.loaded_model import LoadedModel

        return LoadedModel(store, model, sources).top(store, request, subject)
    if loaded := memory.get(store, model):
        return loaded.top(store, request, subject)
    with memory.timing(model):
        return in_sql()


def _ranked(scored: Scored, request: Request) -> Iterator[Recommendation]:
    user_id, model, entries, by_fallback = scored
    for rank, (item_id, score, title, support) in enumerate(entries, 1):
        yield Recommendation(user_id, rank, item_id, score, title, model, support)
    if (fallback := request.fallback) and len(entries) < request.n:
        listed = {item_id for item_id, *_ in entries}
        spare = (entry for entry in by_fallback(fallback) if entry[0] not in listed)
        ranks = range(len(entries) + 1, request.n + 1)
        for rank, (item_id, score, title, support) in zip(ranks, spare, strict=False):
            yield Recommendation(user_id, rank, item_id, score, title, fallback, support, True)
