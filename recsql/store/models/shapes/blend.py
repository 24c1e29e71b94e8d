"""A weighted sum of other models. Each member is stored as a model of its own, with no name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from recsql.store.models.shapes.shape import Shape

if TYPE_CHECKING:
    from recsql.core.shapes import Blend
    from recsql.store.models.model_rows import ModelReader, ModelWriter


class BlendShape(Shape):
    name = "blend"
    scores = "blend_scores"

    def save(self, writer: ModelWriter, model: Blend) -> dict[str, Any]:
        return {"intercept": float(model.intercept), "total_weight": float(sum(model.weights))}

    def load(self, reader: ModelReader) -> Blend:
        from recsql.core.shapes import Blend

        members, weights = zip(*reader.members, strict=True)
        return Blend(
            members=members,
            weights=weights,
            intercept=reader.row.intercept,
            predicts_ratings=bool(reader.row.predicts_ratings),
            repeats=bool(reader.row.repeats),
        )
