"""The one way from a request to lists: pick the scorer, then have its rankings arranged."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from recsql.errors import InputError
from recsql.progress import Progress, silent
from recsql.remedies import option
from recsql.rows import Recommendation
from recsql.serving.arranging import arranged
from recsql.serving.memory import Memory
from recsql.serving.request import NEW, Request, Scored
from recsql.store import Entry, Filter, ModelInfo, Store, Subject


def lists(
    store: Store, request: Request, memory: Memory, progress: Progress = silent
) -> Iterator[Recommendation]:
    """Everyone's lists need the store only until this returns; one user's, until they are read."""
    if request.subject is not None:
        scored = _one_user(store, request, request.subject, memory)
        return arranged(scored, request, store.catalogue.tags, store.catalogue.titles)
    from recsql.serving.all_users import AllUsers

    everyone = AllUsers(store, request.model, request.fallback, timed=request.new > 0)
    new = memory.new_items(store).ranker(store, request.wanted) if request.new else None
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

    def best(by: str | None, n: int) -> list[Entry]:
        if by == NEW:
            rated = subject.ratings or store.ratings.of_user(subject.key)
            return memory.new_items(store).ranker(store, request.wanted)(rated, n)
        if by:
            return store.scores.top(model, subject, n, request.wanted, by)
        return _by_model(store, model, subject, n, request.wanted, memory)

    def contributions(item_id: str) -> dict[str, float]:
        return store.scores.contributions(model, subject, store.catalogue.find(item_id))

    return Scored(subject.user_id, model.name, best, contributions)


def _by_model(
    store: Store, model: ModelInfo, subject: Subject, n: int, wanted: Filter, memory: Memory
) -> list[Entry]:
    if subject.is_unknown:
        return []
    in_sql = partial(store.scores.top, model, subject, n, wanted)
    moves_factors = "factors" in model.shapes and subject.key and subject.ratings is not None
    if model.reads_others or moves_factors:  # only the file has what those take
        return in_sql()
    if model.reads_pairs:
        if not (sources := store.scores.slow_sources(model, subject)):
            return in_sql()
        from recsql.serving.loaded_model import LoadedModel

        return LoadedModel(store, model, sources).top(store, subject, n, wanted)
    if loaded := memory.get(store, model):
        return loaded.top(store, subject, n, wanted)
    with memory.timing(model):
        return in_sql()
