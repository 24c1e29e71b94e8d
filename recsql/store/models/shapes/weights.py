"""The shapes that are a sparse matrix of weights, between items or between users."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from recsql.store.base.schema import item_weights, model_items, user_weights
from recsql.store.models.shapes.shape import Shape

if TYPE_CHECKING:
    from recsql.core.ratings import Floats
    from recsql.core.shapes import ItemWeights, Sequences, UserWeights, Weights
    from recsql.store.models.model_rows import ModelReader, ModelWriter


class _WeightsShape(Shape):
    def stored_numbers(self, model: Weights) -> int:
        return len(model.weights)

    def _save_base(self, writer: ModelWriter, model: Weights, **by_item: Floats) -> dict[str, Any]:
        """Save all but the matrix. `by_item` are further columns of `model_items`."""
        import numpy as np

        scored = ~np.isnan(model.item_bias)
        columns: dict[str, Any] = {
            "item_key": writer.items.keys,
            "bias": model.item_bias,
            **by_item,
        }
        writer.insert(model_items, **{name: values[scored] for name, values in columns.items()})
        writer.folded_biases(model, np.ones(len(writer.users), bool))
        shrink = None if model.shrink is None else float(model.shrink)
        return {**writer.biased(model), "shrink": shrink}


class ItemWeightsShape(_WeightsShape):
    name = "item_weights"
    member_label = "similar items"
    scores = "item_weight_scores"
    neighbors: tuple[str, ...] = ("weight_neighbors", "following_neighbors")
    explained_by = "explain_ratings"
    terms = ("item_weight_terms",)

    def save(self, writer: ModelWriter, model: ItemWeights) -> dict[str, Any]:
        from recsql.store.ratings import packing

        rows, columns, order = writer.in_key_order(model, writer.items)
        weights = model.weights[order]
        shift = 0 if model.offsets is None else model.offsets[order]
        packing.pack_weights(writer.connection, writer.key, [rows, columns, weights])
        writer.insert_sorted(
            item_weights, rated_key=rows, item_key=columns, weight=weights, shift=shift
        )
        return {**self._save_base(writer, model), "leads": model.leads}

    def load(self, reader: ModelReader) -> ItemWeights:
        from recsql.core.shapes import ItemWeights

        return ItemWeights(**self._fields(reader))

    def _fields(self, reader: ModelReader) -> dict[str, Any]:
        from recsql.store.ratings import packing

        packed = packing.weights_of(reader.connection, reader.row.model_key)
        entries = packed or reader.arrays(item_weights, "rated_key", "item_key", "weight")
        fields, order = reader.sparse_matrix(entries, reader.items)
        if reader.has_row(item_weights, item_weights.c.shift != 0):
            fields["offsets"] = reader.arrays(item_weights, "shift")[0][order]
        return {
            **fields,
            **reader.biased(),
            "shrink": reader.row.shrink,
            "leads": bool(reader.row.leads),
        }


class SequencesShape(ItemWeightsShape):
    """Its `model_steps` measure recency by position in the user's history, and not by time."""

    name = "sequences"
    member_label = "next items"
    scores = "sequence_scores"
    neighbors = ("following_neighbors",)
    terms = ("sequence_terms",)
    reads_times = True

    def save(self, writer: ModelWriter, model: Sequences) -> dict[str, Any]:  # type: ignore[override]
        import numpy as np

        writer.steps(np.arange(1.0, len(model.place_weights) + 1), model.place_weights)
        return super().save(writer, model)

    def load(self, reader: ModelReader) -> Sequences:
        from recsql.core.shapes import Sequences

        fields = self._fields(reader)
        return Sequences(place_weights=fields.pop("fading").weights, **fields)


class UserWeightsShape(_WeightsShape):
    name = "user_weights"
    member_label = "similar users"
    scores = "user_weight_scores"
    explained_by = "explain_neighbors"
    serves_visitors = False
    reads_others = True

    def save(self, writer: ModelWriter, model: UserWeights) -> dict[str, Any]:
        rows, columns, order = writer.in_key_order(model, writer.users)
        writer.insert_sorted(
            user_weights, user_key=rows, neighbor_key=columns, weight=model.weights[order]
        )
        lift = {} if model.lift is None else {"lift": model.lift}
        return self._save_base(writer, model, **lift)

    def load(self, reader: ModelReader) -> UserWeights:
        import numpy as np

        from recsql.core.shapes import UserWeights

        entries = reader.arrays(user_weights, "user_key", "neighbor_key", "weight")
        matrix, _ = reader.sparse_matrix(entries, reader.users)
        lift = np.nan_to_num(reader.by_item("lift", 1), nan=1)
        return UserWeights(**matrix, **reader.biased(), shrink=reader.row.shrink, lift=lift)
