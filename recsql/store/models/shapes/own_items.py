"""A weight for each item, which scores the items that the user has chosen before."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from recsql.rows import Term
from recsql.store.base.schema import model_items
from recsql.store.models.shapes.shape import Shape

if TYPE_CHECKING:
    from recsql.core.shapes import OwnItems
    from recsql.store.models.model_rows import ModelReader, ModelWriter


class OwnItemsShape(Shape):
    name = "own_items"
    member_label = "own items"
    scores = "own_item_scores"
    reads_others = True
    reads_times = True

    def save(self, writer: ModelWriter, model: OwnItems) -> dict[str, Any]:
        import numpy as np

        keys = writer.items.keys
        writer.fading(model.fading)
        writer.insert(
            model_items, item_key=keys, bias=np.zeros(len(keys)), own_weight=model.item_weights
        )
        return {"default_weight": float(model.default_weight)}

    def load(self, reader: ModelReader) -> OwnItems:
        from recsql.core.shapes import OwnItems

        default_weight = reader.row.default_weight
        return OwnItems(
            item_weights=reader.by_item("own_weight", default_weight),
            default_weight=default_weight,
            fading=reader.fading(),
            repeats=bool(reader.row.repeats),
        )

    def only_term(self, score: float, label: str, item_id: str) -> Term:
        return Term("own events", score, label, item_id)
