"""One user's or visitor's list."""

from recsql import pipeline
from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.rows import Recommendation
from recsql.serving import rankings
from recsql.serving.model_cache import ModelCache
from recsql.serving.reasons import as_rows
from recsql.serving.request import Request
from recsql.store import Store, Subject


def one_list(
    store: Store, subject: Subject, request: Request, cache: ModelCache
) -> list[Recommendation]:
    model, wanted = store.models.find(request.model, subject.user_id), request.filter
    cache.release_dropped(store, model)
    if not model.serves_visitors and subject.ratings and not (subject.key or request.fallback):
        raise InputError(
            f"{model.name} knows only the neighbors of the users it was trained on. "
            f"For a visitor, choose another, such as {option('model', 'affinity')}."
        )
    owner = subject.user_id
    batch = pipeline.Batch(
        [owner],
        rankings.by_model(store, model, subject, wanted, cache),
        barred={owner: store.events.turned_down(owner)} if owner else {},
        tags_of=store.catalogue.tags,
    )
    if request.fallback or request.new:
        name = request.fallback
        fallback = rankings.by_fallback(store, name, model, subject, wanted) if name else None
        batch = request.completed(
            batch, fallback, rankings.by_description(store, subject, wanted, cache)
        )
    (page,) = pipeline.run(batch, request.options)
    return [*as_rows(page, 0, request.why, store.catalogue.titles)]


def one_list_sql(store: Store, subject: Subject, request: Request) -> str:
    """The query for the model's part of that list, with the rules that SQL can apply."""
    model = store.models.find(request.model, subject.user_id)
    excluded = {*request.options.exclude, *store.events.turned_down(subject.user_id or "")}
    wanted = request.filter._replace(exclude=excluded)
    return store.scores.top_sql(model, subject, request.options.n, wanted)
