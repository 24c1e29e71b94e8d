"""One user's or visitor's list."""

from collections.abc import Sequence

from recsql import pipeline
from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.rows import Recommendation
from recsql.serving import jobs, rankings
from recsql.serving.model_cache import ModelCache
from recsql.serving.reasons import as_rows
from recsql.serving.request import Request
from recsql.store import ModelInfo, Store, Subject


def one_list(
    store: Store, subject: Subject, cart: Sequence[str] | None, request: Request, cache: ModelCache
) -> list[Recommendation]:
    owner, plan = subject.user_id, jobs.plan(store, subject, cart, request)
    request = request.narrowed(plan.exclude, plan.purchases)
    wanted = request.filter
    cache.release_dropped(store, [model for model, _ in plan.models])
    sources = [rankings.by_model(store, model, who, wanted, cache) for model, who in plan.models]
    if plan.purchases is not None:
        sources.append(rankings.by_purchases(plan.purchases))
    elif not request.fallback:
        _require_servable(*plan.models[0])
    batch = pipeline.Batch(
        [owner],
        sources[0],
        fillers=sources[1:],
        barred={owner: store.events.turned_down(owner)} if owner else {},
        tags_of=store.catalogue.tags,
    )
    if request.fallback or request.new:
        name, model = request.fallback, plan.models[0][0]
        fallback = rankings.by_fallback(store, name, model, plan.subject, wanted) if name else None
        new_items = rankings.by_description(store, plan.subject, wanted, cache)
        batch = request.completed(batch, fallback, new_items)
    (page,) = pipeline.run(batch, request.options)
    return [*as_rows(page, 0, request.why, store.catalogue.titles)]


def one_list_sql(
    store: Store, subject: Subject, cart: Sequence[str] | None, request: Request
) -> str:
    """The query for the model's part of that list, with the rules that SQL can apply."""
    plan = jobs.plan(store, subject, cart, request)
    if not plan.models:
        raise InputError(f"No model makes this list, so it has no query. Give {option('model')}.")
    turned_down = store.events.turned_down(subject.user_id or "")
    request = request.narrowed({*plan.exclude, *turned_down}, plan.purchases)
    return store.scores.top_sql(*plan.models[0], request.options.n, request.filter)


def _require_servable(model: ModelInfo, subject: Subject) -> None:
    if subject.ratings and not (subject.key or model.serves_visitors):
        raise InputError(
            f"{model.name} knows only the neighbors of the users it was trained on. "
            f"For a visitor, choose another, such as {option('model', 'affinity')}."
        )
