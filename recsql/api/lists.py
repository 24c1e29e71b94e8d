"""One user's list, from whichever model serves them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice
from statistics import median
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from recsql.api.arguments import as_visitor
from recsql.errors import RecsqlError
from recsql.rows import Recommendation
from recsql.store import catalogue, models, ratings, scores
from recsql.store.scores import Entry, Filter, Request

if TYPE_CHECKING:
    from recsql.api.warm import WarmModel

WARM_AFTER = 0.25  # seconds spent on a model's lists in SQL, after which loading it will pay
WARM_REQUESTS = 3  # a large model takes about as long to load as this many of its lists
FEW_CO_RATERS = 2  # for each of the user's ratings


class Lister:
    """Lists in SQL. A model that is asked again and again moves into memory."""

    def __init__(self) -> None:
        self._spent: dict[models.Header, tuple[float, int]] = {}  # seconds, requests
        self._warm: dict[int, WarmModel] = {}
        self._loading = threading.Lock()

    def top(self, request: Request, n: int, wanted: Filter) -> list[Entry]:
        model = request.model
        if "distance" in model.shapes or "user_weights" in model.shapes:  # they need all ratings
            return scores.top(request, n, wanted)
        spent, asked = self._spent.get(model, (0, 0))
        if spent > WARM_AFTER and asked >= WARM_REQUESTS and (warm := self._warmed(request)):
            return warm.top(request, n, wanted)
        began = time.perf_counter()
        entries = scores.top(request, n, wanted)
        self._spent[model] = spent + time.perf_counter() - began, asked + 1
        return entries

    def _warmed(self, request: Request) -> WarmModel | None:
        """None while another thread loads: SQL answers sooner than waiting would."""
        from recsql.api.warm import WarmModel

        warm = self._warm.get(request.model.key)
        if warm and warm.header == request.model:  # retraining changes the header
            return warm
        if not self._loading.acquire(blocking=False):
            return None
        try:
            warm = self._warm[request.model.key] = WarmModel(request.connection, request.model)
        finally:
            self._loading.release()
        return warm

    def for_user(
        self,
        connection: Connection,
        user_id: str,
        model: str | None,
        n: int,
        wanted: Filter,
        fallback: bool,
    ) -> list[Recommendation]:
        if fallback:
            key = catalogue.user_key(connection, user_id)
        else:
            remedy = "Check the id, or pass --fallback popular."
            key = catalogue.find_user(connection, user_id, remedy)
        header = models.find(connection, model, key)
        entries = self.top(Request(connection, header, user_id, key), n, wanted) if key else []
        rows = ranked(user_id, entries, header.name)
        if fallback and len(rows) < n:
            rated = ratings.rated_ids(connection, user_id)
            return filled(user_id, rows, n, scores.popular(connection), rated, wanted.allows)
        return rows

    def for_visitor(
        self,
        connection: Connection,
        given: Mapping[Any, float],
        model: str | None,
        n: int,
        wanted: Filter,
        fallback: bool,
    ) -> list[Recommendation]:
        header, rated = models.find(connection, model), as_visitor(connection, given)
        if header.shape == "user_weights" and not fallback:
            raise RecsqlError(
                f"{header.name} knows only the neighbors of the users it was trained on. "
                "Choose another --model for a visitor, such as item-knn."
            )
        # An item that only the catalogue knows still tells of the visitor's bias.
        keyed = {
            item.key or -place: rating for place, (item, rating) in enumerate(rated.items(), 1)
        }
        entries = self.top(Request(connection, header, visitor_ratings=keyed), n, wanted)
        rows = ranked(None, entries, header.name)
        if fallback and len(rows) < n:
            ids = {item.id for item in rated}
            return filled(None, rows, n, scores.popular(connection), ids, wanted.allows)
        return rows


def ranked(user_id: str | None, entries: Iterable[Entry], model: str) -> list[Recommendation]:
    return [
        Recommendation(user_id, rank, item_id, score, title, model, support)
        for rank, (item_id, score, support, title) in enumerate(entries, 1)
    ]


def filled(
    user_id: str | None,
    rows: list[Recommendation],
    n: int,
    popular: Iterable[Entry],
    rated: Collection[str],
    allows: Callable[[str], bool],
) -> list[Recommendation]:
    """The list, lengthened to n with the most rated items that it may hold."""
    taken = {*rated, *(row.item_id for row in rows)}
    fitting = (entry for entry in popular if entry.item_id not in taken and allows(entry.item_id))
    return rows + [
        row._replace(rank=len(rows) + row.rank, fallback=True)
        for row in ranked(user_id, islice(fitting, n - len(rows)), "popular")
    ]


def is_thin(rows: Iterable[Recommendation], rating_count: int) -> bool:
    """Whether a `distance` list rests on so few co-raters that it is little better than chance."""
    support = [row.support for row in rows if row.model == models.BUILT_IN]
    return bool(support) and median(support) < FEW_CO_RATERS * rating_count
