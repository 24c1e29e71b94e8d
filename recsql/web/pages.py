"""The pages. Each function gathers what the template of its name shows."""

import json
from collections.abc import Callable
from functools import partial, wraps
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response

from recsql import InputError, NotFoundError, Recommender
from recsql.resources import SQL, sql
from recsql.web.activity import in_periods
from recsql.web.calls import confined
from recsql.web.render import page

Values = dict[str, Any]

FOUND = 50  # items, and users, in a search
SQL_ROWS = 200


def overview(recommender: Recommender) -> Values:
    return {
        "counts": _rows(recommender, "counts")[0],
        "state": _state(recommender),
        "models": recommender.models(),
        "activity": _attempt(lambda: in_periods(recommender.sql(sql("pages/activity")).rows)),
        "trending": _attempt(lambda: _rows(recommender, "trending")),
        "users": _attempt(lambda: _rows(recommender, "latest_users")),
    }


def search(recommender: Recommender, q: str = "") -> Values:
    users = _rows(recommender, "found_users", q.strip(), FOUND)
    return {"q": q, "items": _found(recommender, q), "users": users, "most": FOUND}


def user(recommender: Recommender, id: str, a: str | None = None, b: str | None = None) -> Values:
    listed = partial(recommender.recommend, id, why=True, fallback="popular")
    names, (served, *_) = _names(recommender), _rows(recommender, "served_model", id)
    first = a or served["name"]
    rivals = (name for name in [*reversed(names[3:]), "affinity", "trending"] if name != first)
    chosen = first, b or next(rivals)
    return {
        "id": id,
        "count": recommender.rating_count(id),
        "history": _rows(recommender, "history", id),
        "state": _state(recommender),
        "served": served["name"],
        "names": names,
        "lists": [(name, _attempt(partial(listed, model=name))) for name in chosen],
    }


def explain(recommender: Recommender, user: str, item: str, model: str | None = None) -> Values:
    terms = recommender.explain(user, item, model=model)
    return {"user": user, "item": _item(recommender, item), "model": model, "terms": terms}


def item(recommender: Recommender, id: str, model: str | None = None) -> Values:
    state = _state(recommender)
    return {
        "item": _item(recommender, id),
        "state": state,
        "model": model or state["cart_model"],
        "names": _names(recommender),
        "neighbors": _attempt(lambda: recommender.similar(id, 20, model=model)),
        "raters": _rows(recommender, "raters", id),
    }


def cart(
    recommender: Recommender,
    ids: Annotated[list[str], Query(alias="with")] = [],  # noqa: B006
    model: str | None = None,
    q: str = "",
) -> Values:
    ids = [*dict.fromkeys(ids)]
    listed = partial(
        recommender.recommend, cart=ids, job="cart", model=model, why=True, fallback="popular"
    )
    return {
        "ids": ids,
        "cart": _rows(recommender, "items", json.dumps(ids)),
        "q": q,
        "found": [row for row in _found(recommender, q) if row["item_id"] not in ids][:8],
        "model": model or _state(recommender)["cart_model"],
        "names": _names(recommender),
        "list": _attempt(listed),
    }


def leaderboard(recommender: Recommender) -> Values:
    return {"trials": _rows(recommender, "leaderboard")}


def experiment(recommender: Recommender) -> Values:
    return {"report": _attempt(recommender.experiment_report)[0]}


def query(recommender: Recommender, q: str = "") -> Values:
    def run() -> Values:
        with recommender.stream(q) as (columns, rows):
            shown = [[*map(_shortened, row)] for row in islice(rows, SQL_ROWS)]
            return {"columns": columns, "rows": shown, "more": next(rows, None) is not None}

    examples = [file.read_text("utf-8") for file in sorted((SQL / "examples").glob("*.sql"))]
    return {"q": q, "examples": examples, "result": _attempt(run) if q.strip() else (None, None)}


PAGES: dict[str, Callable[..., Values]] = {
    "/": overview,
    "/search": search,
    "/user": user,
    "/explain": explain,
    "/item": item,
    "/cart": cart,
    "/leaderboard": leaderboard,
    "/experiment": experiment,
    "/sql": query,
}


def routes(recommender: Recommender) -> APIRouter:
    def route(gather: Callable[..., Values]) -> Callable[..., Response]:
        @wraps(partial(gather, recommender))  # so that FastAPI fills in its other parameters
        def gathered(**asked: Any) -> Values:
            return confined(partial(gather, recommender, **asked))

        def respond(request: Request, values: Annotated[Values, Depends(gathered)]) -> Response:
            return page(request, gather.__name__, values)

        return respond

    router = APIRouter()
    for path, gather in PAGES.items():
        router.add_api_route(path, route(gather))
    return router


def _attempt(job: Callable[[], Any]) -> tuple[Any, str | None]:
    """A panel's contents, or else why it has none, so that the rest of the page still shows."""
    try:
        return confined(job), None
    except (InputError, NotFoundError) as error:
        return None, str(error)


def _rows(recommender: Recommender, name: str, *parameters: object) -> list[Values]:
    columns, rows = recommender.sql(sql(f"pages/{name}"), *parameters)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _state(recommender: Recommender) -> Values:
    return _rows(recommender, "state")[0]


def _names(recommender: Recommender) -> list[str]:
    return [model.name for model in recommender.models()]


def _item(recommender: Recommender, item_id: str) -> Values:
    for row in _rows(recommender, "items", json.dumps([item_id])):
        return row | {"tags": json.loads(row["tags"])}
    raise NotFoundError(f'No item has the id "{item_id}". Try the search.')


def _found(recommender: Recommender, text: str) -> list[Values]:
    return _rows(recommender, "items", json.dumps(recommender.search(text, FOUND)))


def _shortened(value: object) -> object:
    text = value.hex() if isinstance(value, bytes) else value
    return f"{text[:300]}…" if isinstance(text, str) and len(text) > 300 else text
