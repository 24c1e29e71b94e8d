"""Scores for one user or visitor, computed in SQL."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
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
FIRST_CANDIDATES = 1_000  # how many items a factor model scores before it considers the rest
TIED = 1e-8  # a score this far below another may still equal it when rounded to nine places
FALLBACK_SCORES = {"popular": "popular_scores", "trending": "trending_scores"}

Entry = tuple[str, float, str | None, int]
"""An item of a list: its id, score, title and support."""


class Subject(NamedTuple):
    """Who the scores are for: a user, known or not, or a visitor."""

    user_id: str | None = None
    key: int = VISITOR
    ratings: Sequence[Rated] | None = None  # if given, these are used instead of the stored ones

    @property
    def is_unknown(self) -> bool:
        return self.key == VISITOR and self.ratings is None


class Filter(NamedTuple):
    """Which items a list may hold, by id.

    Each field is applied in `sql/queries/recommend.sql`, and by the scorers that use arrays.
    """

    only: Collection[str] | None = None
    exclude: Collection[str] = ()


class _Query(NamedTuple):
    statement: str
    parameters: dict[str, Any]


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
        """The best n items by the model or, if a fallback is named, by that instead."""
        if fallback:
            model, scores = model._replace(repeats=False), FALLBACK_SCORES[fallback]
            return self._entries(_list_query(model, subject, n, wanted, scores))
        if model.own_shape.has_factors and subject.ratings is None:
            return self._top_by_factors(model, subject, n, wanted)
        return self._entries(_list_query(model, subject, n, wanted, model.own_shape.scores))

    def top_sql(self, model: ModelInfo, subject: Subject, n: int, wanted: Filter) -> str:
        """One statement, with no parameters, whose rows are the entries of `top`.

        For a model of factors, it lacks the upper bound by which `top` skips some items.
        """
        query = _list_query(model, subject, n, wanted, model.own_shape.scores)
        return parts.with_literals(self._connection, *query)

    def _top_by_factors(
        self, model: ModelInfo, subject: Subject, n: int, wanted: Filter
    ) -> list[Entry]:
        """Skips the items that cannot reach the list, by an upper bound on each item's score.

        Most items of a large catalogue have factors with a small norm, and so a low bound. Those
        with the highest bounds are scored first. The list is scored a second time, with more items,
        only if some other item's bound reaches the last score on it.
        """
        own = self.own_factors(model, subject)
        user_norm = math.hypot(*(factor or 0 for row in own for factor in row[2:]))

        def best_of_bounded(min_bound: float) -> list[Entry]:
            bound = {"user_norm": user_norm, "min_bound": min_bound}
            query = _list_query(model, subject, n, wanted, "bounded_factor_scores", **bound)
            return self._entries(query)

        asked = {"model_key": model.key, "user_norm": user_norm, "offset": FIRST_CANDIDATES}
        cutoff = quick.run(self._connection, sql("queries/factor_bound"), **asked).fetchone()
        if cutoff and user_norm:
            first_bound, mean = cutoff
            best = best_of_bounded(first_bound)
            if len(best) == n:
                last_score, user_bias = best[-1][1], own[0][1]
                needed = last_score - mean - user_bias - TIED * max(abs(last_score), 1)
                return best_of_bounded(needed) if needed < first_bound else best
        return self._entries(_list_query(model, subject, n, wanted, model.own_shape.scores))

    def predict(self, model: ModelInfo, subject: Subject, item: Item) -> float | None:
        """The predicted rating, not clipped to the scale. A model that only ranks gives a score."""
        shape = model.own_shape
        scores = (shape.rating or shape.scores,)
        query = _query("predict", model, subject, *shape.rating_variants, item=item, scores=scores)
        score = self._run(query).scalar()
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
        """The terms that add up to the item's score in a list; none if it has no score."""
        members = self._run(_query("explain_bases", model, subject, item=item)).all()
        return explain.terms_of(model, item, members, self._sources(model, subject, item))

    def contributions(self, model: ModelInfo, subject: Subject, item: Item) -> dict[str, float]:
        """What each of the user's own items adds to a score.

        For a model that is not a blend, they may all be off by one factor.
        """
        if model.own_shape.explained_by:  # one query is enough
            terms = [(s.kind, s.source_id, s.term) for s in self._sources(model, subject, item)]
        else:
            terms = [
                (t.kind, t.source_id, t.contribution) for t in self.explain(model, subject, item)
            ]
        sums: dict[str, float] = {}
        for kind, item_id, value in terms:
            if item_id and kind != "neighbor":
                sums[item_id] = sums.get(item_id, 0) + value
        return sums

    def _sources(self, model: ModelInfo, subject: Subject, item: Item) -> list[Row[Any]]:
        """A row for each rating or neighbor that contributes to the item's score."""
        rows: list[Row[Any]] = []
        for shape in model.scoring_shapes:
            if shape.explained_by:
                rows += self._run(
                    _query(shape.explained_by, model, subject, item=item, terms=shape.terms)
                )
        return rows

    def relating_member(self, model: ModelInfo) -> int | None:
        """The index of the blend's member that gives items their neighbors.

        It is 0 for a model that is not a blend, and None for one that does not relate items.
        """
        return self._run(_query("relating_member", model, Subject())).scalar()

    def relates_by_baskets(self, model: ModelInfo) -> bool:
        """Whether the neighbors of items were learned from baskets, and not from users."""
        if "item_weights" not in model.shapes:
            return False
        statement, parameters = _query("relates_by_baskets", model, Subject())
        return any(found for (found,) in quick.run(self._connection, statement, **parameters))

    def similar(
        self, model: ModelInfo, item: Item, n: int, found: Sequence[Entry] | None = None
    ) -> list[Neighbor]:
        """An item's n nearest neighbors.

        If the caller has already `found` them, this only counts their co-raters and breaks ties.
        """
        if found is not None:
            neighbors = {"given_neighbors"}
        else:
            neighbors = {part for shape in model.scoring_shapes for part in shape.neighbors}
        if not neighbors:
            return []
        query = _query("similar", model, Subject(), neighbors=tuple(sorted(neighbors)))
        asked = {"item_id": item.id, "item_key": item.key, "found": keys.as_json(found or ())}
        rows = self._run(query, n=n, **asked)
        return [Neighbor._make([item.id, at, *row, model.name]) for at, row in enumerate(rows, 1)]

    def slow_sources(self, model: ModelInfo, subject: Subject) -> list[int]:
        """The keys of the rated items that a list is computed from, if SQL would be slow at it.

        That happens when it must sum many item pairs that are not stored. Otherwise this is empty.
        """
        if not model.joins_ratings:
            return []
        cost = self._run(_query("unstored_cost", model, subject), limit=MOST_UNSTORED_ROWS // 10)
        if cost.scalar_one() <= MOST_UNSTORED_ROWS:
            return []
        return [*self._run(_query("source_keys", model, subject)).scalars()]

    def own_factors(self, model: ModelInfo, subject: Subject) -> list[tuple[Any, ...]]:
        """A known user's bias and factors, with any cart folded in: see `own_factors.sql`."""
        statement, parameters = _query("own_factors", model, subject)
        return quick.run(self._connection, statement, **parameters).fetchall()

    def _entries(self, query: _Query) -> list[Entry]:
        return [*map(tuple, self._run(query))]

    def _run(self, query: _Query, **parameters: Any) -> CursorResult[Any]:
        return self._connection.exec_driver_sql(query.statement, query.parameters | parameters)


def _list_query(
    model: ModelInfo, subject: Subject, n: int, wanted: Filter, scores: str, **parameters: float
) -> _Query:
    """`queries/recommend.sql`, which ranks the rows of the part named by `scores`."""
    statement, shared = _query("recommend", model, subject, scores=(scores,))
    filters = {
        name: None if ids is None else keys.as_json(ids) for name, ids in wanted._asdict().items()
    }
    return _Query(statement, {**shared, **filters, **parameters, "n": n, "repeats": model.repeats})


def _query(
    name: str,
    model: ModelInfo,
    subject: Subject,
    *variants: str,
    item: Item | None = None,
    **inputs: tuple[str, ...],
) -> _Query:
    """A statement of `sql/queries/`, composed for this model and subject, and perhaps one item.

    `base/variants.py` explains the variants, and `parts.INPUTS` the inputs.
    """
    variants += parts.pair_variants(model.pairs_stored, model.pairs_cut)
    if subject.ratings is not None:
        variants += ("visitor",)
    if item is not None:
        variants += ("one_item", "one_item_whole_table") if model.has_all_pairs else ("one_item",)
    shape_scores = tuple(shape.scores for shape in model.scoring_shapes)
    parameters = {
        "model_key": model.key,
        "user_id": subject.user_id or "",
        "user_key": subject.key,
        "visitor_ratings": keys.as_json(subject.ratings or ()),
        "item_key": None if item is None else item.key,
    }
    return _Query(parts.compose(name, *variants, shape_scores=shape_scores, **inputs), parameters)
