"""The routes under /api. Each does what its command does, and has the keys of its JSON."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import inf
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.background import BackgroundTask

from recsql import InputError, Recommender
from recsql.rows import list_keys
from recsql.web import limits, schemas
from recsql.web.calls import Calls

ROWS = Body(max_length=limits.WRITTEN_ROWS)


def routes(recommender: Recommender) -> APIRouter:
    api, calls = APIRouter(prefix="/api"), Calls()

    async def listed(asked: dict[str, Any]) -> Response:
        asked["fallback"] = None if asked["fallback"] == "none" else asked["fallback"] or "popular"
        rows = await calls.read(partial(recommender.recommend, **asked))
        keys = list_keys(asked["why"])
        return _json([{key: getattr(row, key) for key in keys} for row in rows])

    async def table(method: Any, asked: BaseModel) -> Response:
        return _array(await calls.read(partial(method, **vars(asked))))

    async def written(method: Any, rows: Sequence[BaseModel]) -> Response:
        answer = _json({"written": await calls.write(partial(method, map(vars, rows)))})
        answer.background = BackgroundTask(recommender.checkpoint)
        return answer

    @api.get(
        "/recommend",
        response_model=list[schemas.Recommendation],
        openapi_extra={"parameters": schemas.LIST_PARAMETERS},
    )
    async def recommend(request: Request) -> Response:
        """The best items for a user, a cart or both."""
        return await listed(vars(schemas.list_query(request.query_params)))

    @api.post("/recommend", response_model=list[schemas.Recommendation])
    async def recommend_by_body(asked: schemas.ListBody) -> Response:
        """The same, for long filters, a visitor's ratings, and logging an exposure."""
        given = dict(asked)
        if given.pop("expose"):
            if asked.user is None or asked.model is not None:
                raise InputError("An exposure is to a user's own arm. Give a user, and no model.")
            await calls.write(partial(recommender.log_exposure, asked.user))
        return await listed(given)

    @api.get("/similar", response_model=list[schemas.Neighbor])
    async def similar(asked: Annotated[schemas.ItemQuery, Query()]) -> Response:
        """An item's nearest neighbors, with how many users rated both."""
        return await table(recommender.similar, asked)

    @api.get("/audience", response_model=list[schemas.Prospect])
    async def audience(asked: Annotated[schemas.ItemQuery, Query()]) -> Response:
        """The users most likely to want an item."""
        return await table(recommender.audience, asked)

    @api.get("/predict", response_model=list[schemas.Prediction])
    async def predict(asked: Annotated[schemas.PairQuery, Query()]) -> Response:
        """A user's expected rating of an item, as one row."""
        return _array([await calls.read(partial(recommender.predict, **vars(asked)))])

    @api.get("/explain", response_model=list[schemas.Term])
    async def explain(asked: Annotated[schemas.PairQuery, Query()]) -> Response:
        """The terms that add up to a score."""
        return await table(recommender.explain, asked)

    @api.get("/status", response_model=list[schemas.Status])
    async def status() -> Response:
        """What the database holds, as one row."""
        return _array([await calls.read(recommender.status)])

    @api.post("/ratings", response_model=schemas.Written)
    async def write_ratings(rows: Annotated[list[schemas.RatingRow], ROWS]) -> Response:
        """Store ratings, all or none."""
        return await written(recommender.write_ratings, rows)

    @api.post("/events", response_model=schemas.Written)
    async def write_events(rows: Annotated[list[schemas.EventRow], ROWS]) -> Response:
        """Log events, all or none."""
        return await written(recommender.write_events, rows)

    @api.post("/items", response_model=schemas.Written)
    async def write_items(rows: Annotated[list[schemas.ItemRow], ROWS]) -> Response:
        """Store titles, tags and what is available, all or none."""
        return await written(recommender.write_items, rows)

    async def forgotten(asked: BaseModel) -> Response:
        return _json(
            {"ratings": await calls.write(partial(recommender.forget, **vars(asked)), inf)}
        )

    @api.delete("/users", response_model=schemas.Forgotten)
    async def forget_user(asked: Annotated[schemas.ForgetUser, Query()]) -> Response:
        """Remove all that is stored about a user, however long it takes."""
        return await forgotten(asked)

    @api.delete("/items", response_model=schemas.Forgotten)
    async def forget_item(asked: Annotated[schemas.ForgetItem, Query()]) -> Response:
        """Remove an item, with its ratings and events."""
        return await forgotten(asked)

    @api.delete("/events", response_model=schemas.Pruned)
    async def prune(asked: Annotated[schemas.Prune, Query()]) -> Response:
        """Remove the events from before a time, and shrink the file."""
        return _json({"events": await calls.write(partial(recommender.prune, asked.before), inf)})

    @api.post("/merge", response_model=schemas.Moved)
    async def merge(asked: schemas.Merge) -> Response:
        """Make the old id's history that of the new id, which the old one means from now on."""
        if asked.user and not asked.item:
            job = partial(recommender.merge_users, *asked.user)
        elif asked.item and not asked.user:
            job = partial(recommender.merge_items, *asked.item)
        else:
            raise InputError('Give either "user": [OLD, NEW] or "item": [OLD, NEW].')
        return _json((await calls.write(job, inf))._asdict())

    return api


def _array(rows: Iterable[Any]) -> Response:
    return _json([row._asdict() for row in rows])


def _json(value: object) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")
