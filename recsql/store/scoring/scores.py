"""Scores for one user or visitor, worked out in SQL."""

import json
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, CursorResult, Row, select

from recsql.resources import sql
from recsql.rows import Neighbor, Term
from recsql.store.base import keys, parts, quick
from recsql.store.base.schema import model_users
from recsql.store.items.catalogue import Item
from recsql.store.models.model_table import ModelInfo
from recsql.store.ratings.rating_table import Rated
from recsql.store.scoring import explain

VISITOR = 0  # the user key that no stored user has
MOST_UNSTORED_ROWS = 1_000_000  # what SQLite joins and sums in about a second
PROMISING_ITEMS = 1_000
TIED = 1e-8  # a score this far below another may still tie with it at nine places

Entry = tuple[str, float, str | None, int]
"""An item of a list: its id, score, title and support."""


class Subject(NamedTuple):
    """Whom scores are for: a user, known or not, or a visitor. Either may bring ratings."""

    user_id: str | None = None
    key: int = VISITOR
    ratings: Sequence[Rated] | None = None  # in place of any that are stored

    @property
    def is_unknown(self) -> bool:
        return self.key == VISITOR and self.ratings is None


class Filter(NamedTuple):
    """Which items a list may hold, by id.

    Each field is applied in `sql/queries/recommend.sql`, and in `serving/array_lists.py`.
    """

    only: Collection[str] | None = None
    exclude: Collection[str] = ()


@dataclass
class Scores:
    _connection: Connection

    def top(
        self,
        model: ModelInfo,
        subject: Subject,
        n: int,
        wanted: Filter,
        fallback: str | None = None,
    ) -> list[Entry]:
        """The best n items by the model or, if one is named, by that fallback."""
        filters = {
            name: None if ids is None else keys.as_json(ids)
            for name, ids in wanted._asdict().items()
        }
        variants, repeats = ([fallback], False) if fallback else ([], model.repeats)
        listed = partial(self._run, "recommend", model, subject, n=n, repeats=repeats, **filters)
        if not fallback and model.shape == "factors" and subject.ratings is None:
            return self._top_by_factors(model, subject, n, listed)
        return [*map(tuple, listed(*variants))]

    def _top_by_factors(
        self, model: ModelInfo, subject: Subject, n: int, listed: Callable[..., CursorResult[Any]]
    ) -> list[Entry]:
        """Short factors cannot give a high score, and most of a large catalogue has short ones.

        So the most promising items are scored first, and others only if they could beat those.
        """
        rows = self.own_factors(model, subject)
        reach = math.hypot(*(factor or 0 for row in rows for factor in row[2:]))
        asked = {"model_key": model.key, "reach": reach, "place": PROMISING_ITEMS}
        promise = quick.run(self._connection, sql("queries/promise"), **asked).fetchone()
        if promise and reach:
            least, mean = promise
            best = listed("promising", reach=reach, least=least).all()
            if len(best) == n:
                needed = best[-1].score - mean - rows[0][1] - TIED * max(abs(best[-1].score), 1)
                if needed < least:
                    best = listed("promising", reach=reach, least=needed).all()
                return [*map(tuple, best)]
        return [*map(tuple, listed())]

    def predict(self, model: ModelInfo, subject: Subject, item: Item) -> float | None:
        """The rating, unclipped, or from a model that has none its score."""
        variants = ["rating"] * (model.shape == "affinity")
        score = self._run("predict", model, subject, *variants, item_key=item.key).scalar()
        if score is None or not model.ordinal:
            return score
        import numpy as np

        from recsql.core.ordinal import expected_rating

        shared = json.loads(model.ordinal)
        own = self._connection.scalar(
            select(model_users.c.thresholds).filter_by(model_key=model.key, user_key=subject.key)
        )
        thresholds = np.array(json.loads(own) if own else shared["thresholds"])
        return float(expected_rating(np.array(score), thresholds, np.array(shared["levels"])))

    def explain(self, model: ModelInfo, subject: Subject, item: Item) -> list[Term]:
        """The terms that add up to a list's score; none if there is no score."""
        members = self._run("explain_bases", model, subject, item_key=item.key).all()
        return explain.terms_of(model, item, members, self._sources(model, subject, item))

    def contributions(self, model: ModelInfo, subject: Subject, item: Item) -> dict[str, float]:
        """What each of the user's own items adds to a score, up to a common factor."""
        if model.shape in ("blend", "own_items"):
            terms = [
                (t.kind, t.source_id, t.contribution) for t in self.explain(model, subject, item)
            ]
        else:
            terms = [(s.kind, s.source_id, s.term) for s in self._sources(model, subject, item)]
        sums: dict[str, float] = {}
        for kind, item_id, value in terms:
            if item_id and kind != "neighbor":
                sums[item_id] = sums.get(item_id, 0) + value
        return sums

    def _sources(self, model: ModelInfo, subject: Subject, item: Item) -> list[Row[Any]]:
        queries = ["explain_terms", *["explain_factors"] * ("factors" in model.shapes)]
        return [
            row for each in queries for row in self._run(each, model, subject, item_key=item.key)
        ]

    def relating_member(self, model: ModelInfo) -> int | None:
        """The place of the member that gives neighbors, or 0 if that is no blend; else None."""
        return self._run("neighbor_source", model, Subject()).scalar()

    def similar(
        self, model: ModelInfo, item: Item, n: int, found: Sequence[Entry] | None = None
    ) -> list[Neighbor]:
        """If the nearest have been `found`, this only adds the evidence and settles ties."""
        asked = {"item_id": item.id, "item_key": item.key, "found": keys.as_json(found or ())}
        rows = self._run(
            "similar", model, Subject(), *["found"] * (found is not None), n=n, **asked
        )
        return [Neighbor._make([item.id, at, *row, model.name]) for at, row in enumerate(rows, 1)]

    def slow_sources(self, model: ModelInfo, subject: Subject) -> list[int]:
        """The keys of the items that a list rests on, if SQLite would take long to pair them."""
        if not model.joins_ratings:
            return []
        rows = self._run("unstored_cost", model, subject, limit=MOST_UNSTORED_ROWS // 10)
        if rows.scalar_one() <= MOST_UNSTORED_ROWS:
            return []
        return [*self._run("source_keys", model, subject).scalars()]

    def own_factors(self, model: ModelInfo, subject: Subject) -> list[tuple[Any, ...]]:
        """A known user's, as any cart has moved them."""
        statement, parameters = _request("own_factors", model, subject)
        return quick.run(self._connection, statement, **parameters).fetchall()

    def _run(
        self, query: str, model: ModelInfo, subject: Subject, *variants: str, **parameters: Any
    ) -> CursorResult[Any]:
        if "item_key" in parameters and model.has_all_pairs:
            variants += ("one_item",)
        statement, shared = _request(query, model, subject, *variants)
        return self._connection.exec_driver_sql(statement, shared | parameters)


def _request(
    query: str, model: ModelInfo, subject: Subject, *variants: str
) -> tuple[str, dict[str, Any]]:
    of_pairs = parts.pair_variants(model.pairs_stored, model.pairs_cut)
    applying = {
        "blend": model.shape == "blend",
        "visitor": subject.ratings is not None,
    }
    return parts.compose(query, *of_pairs, *filter(applying.get, applying), *variants), {
        "model_key": model.key,
        "user_id": subject.user_id or "",
        "user_key": subject.key,
        "visitor_ratings": keys.as_json(subject.ratings or ()),
        "item_key": None,
    }
