"""The shapes of the built-in models. They read what triggers keep current, and store nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from recsql.rows import Term
from recsql.store.models.shapes.shape import Shape

if TYPE_CHECKING:
    from recsql.core.shapes import Member
    from recsql.store.models.model_rows import ModelReader, ModelWriter


class _BuiltIn(Shape):
    is_built_in = True

    def save(self, writer: ModelWriter, model: Member) -> dict[str, Any]:
        return {}

    def load(self, reader: ModelReader) -> Member:
        return reader.built_in(self.name)


class DistanceShape(_BuiltIn):
    name = member_label = "distance"
    scores = "distance_scores"
    neighbors = ("distance_neighbors",)
    explained_by = "explain_ratings"
    terms = ("distance_contributions",)
    reads_pairs = True
    needs_all_pairs = True


class AffinityShape(_BuiltIn):
    name = member_label = "affinity"
    scores = "affinity_scores"
    rating = "affinity_rating"
    rating_variants = ("all_sources",)
    neighbors = ("affinity_neighbors",)
    explained_by = "explain_ratings"
    terms = ("affinity_contributions",)
    reads_pairs = True
    reads_times = True


class TrendingShape(_BuiltIn):
    name = "trending"
    scores = "trending_scores"
    reads_others = True
    reads_times = True

    def only_term(self, score: float, label: str, item_id: str) -> Term:
        return Term("trend", score, label)
