"""One user's request, answered in SQL."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, CursorResult

from recsql.errors import RecsqlError
from recsql.resources import sql
from recsql.rows import Neighbor
from recsql.store import catalogue, definitions, models, ratings
from recsql.store.catalogue import Item
from recsql.store.models import Header

VISITOR = 0  # the user key that no stored user has
MOST_UNSTORED_ROWS = 10_000_000  # some seconds of SQLite's self-join


class Entry(NamedTuple):
    item_id: str
    score: float
    support: int
    title: str | None


@dataclass(frozen=True)
class Filter:
    """Which items a list may hold, by id."""

    only: Collection[str] | None = None
    exclude: Collection[str] = ()

    def allows(self, item_id: str) -> bool:
        return item_id not in self.exclude and (self.only is None or item_id in self.only)


@dataclass(frozen=True)
class Request:
    """A model and the user that it scores. A visitor brings ratings, by item key."""

    connection: Connection
    model: Header
    user_id: str = ""
    user_key: int = VISITOR
    visitor_ratings: Mapping[int, float] | None = None

    def rated(self) -> Mapping[int, float]:
        if self.visitor_ratings is not None:
            return self.visitor_ratings
        return ratings.rated_items(self.connection, self.user_key)

    def run(self, query: str, **parameters: Any) -> CursorResult[Any]:
        visiting = self.visitor_ratings is not None
        statement = definitions.compose(
            query,
            pairs_stored=self.model.pairs_stored,
            blend=self.model.shape == "blend",
            visitor=visiting,
        )
        parameters |= {
            "model_key": self.model.key,
            "user_id": self.user_id,
            "user_key": self.user_key,
            "visitor_ratings": json.dumps([*self.rated().items()]) if visiting else None,
        }
        return self.connection.exec_driver_sql(statement, parameters)

    def require_quick(self, item_keys: Iterable[int | None] | None = None) -> None:
        """Refuse a `distance` request whose pairs, not being stored, would take long to compute."""
        if self.model.pairs_stored or "distance" not in self.model.shapes:
            return
        keys = json.dumps([*(self.rated() if item_keys is None else item_keys)])
        parameters = {"item_keys": keys, "limit": MOST_UNSTORED_ROWS // 10}
        rows = self.connection.exec_driver_sql(
            sql("queries/unstored_cost"), parameters
        ).scalar_one()
        if rows > MOST_UNSTORED_ROWS:
            raise RecsqlError(
                "This request is too large for `distance` without stored pairs. Use a trained "
                "model (recsql train als, then recsql use als), or store the pairs "
                "(recsql rebuild --max-pairs N)."
            )


def request_for(connection: Connection, user_id: str, model: str | None) -> Request:
    """For a user who must be known, by the named model or else the one that serves them."""
    key = catalogue.find_user(connection, user_id)
    return Request(connection, models.find(connection, model, key), user_id, key)


def top(request: Request, n: int, wanted: Filter) -> list[Entry]:
    request.require_quick()
    only = None if wanted.only is None else json.dumps([*wanted.only], ensure_ascii=False)
    exclude = json.dumps([*wanted.exclude], ensure_ascii=False)
    return [*map(Entry._make, request.run("recommend", n=n, only=only, exclude=exclude))]


def score(request: Request, item: Item) -> float | None:
    request.require_quick()
    return request.run("predict", item_key=item.key).scalar()


def thresholds(request: Request) -> list[float] | None:
    """The user's own thresholds in an ordinal model, if it trained them."""
    query = "SELECT thresholds FROM model_users WHERE model_key = ? AND user_key = ?"
    text = request.connection.exec_driver_sql(query, (request.model.key, request.user_key)).scalar()
    return None if text is None else list(json.loads(text))


def popular(connection: Connection) -> Iterator[Entry]:
    with connection.exec_driver_sql("SELECT item_id, ratings, title FROM popular_items") as rows:
        for item_id, count, title in rows:
            yield Entry(item_id, float(count), count, title)


def similar(request: Request, item: Item, n: int) -> list[Neighbor]:
    name = request.model.name
    if not request.run("neighbor_source").first():
        raise RecsqlError(f"{name} does not relate items to each other. Try --model distance.")
    request.require_quick([item.key])
    rows = request.run("similar", item_id=item.id, item_key=item.key, n=n)
    return [Neighbor._make([item.id, rank, *row, name]) for rank, row in enumerate(rows, 1)]
