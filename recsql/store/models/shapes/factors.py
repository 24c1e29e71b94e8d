"""A vector of factors for each user and item. A model with no factors, only biases, is one too."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from recsql.store.base import schema
from recsql.store.base.schema import FACTORS, model_items, model_users
from recsql.store.models.shapes.shape import Shape

if TYPE_CHECKING:
    from recsql.core.shapes import Factors, Ordinal
    from recsql.store.models.model_rows import ModelReader, ModelWriter


class FactorsShape(Shape):
    name = member_label = "factors"
    scores = "factor_scores"
    neighbors = ("factor_neighbors",)
    explained_by = "explain_factors"
    has_factors = True

    def stored_numbers(self, model: Factors) -> int:
        return model.item_factors.size + 2 * model.user_factors.size  # users have offsets too

    def save(self, writer: ModelWriter, model: Factors) -> dict[str, Any]:
        self._save_items(writer, model)
        self._save_trained_users(writer, model)
        self._save_other_users(writer, model)
        writer.insert_factors(schema.factor_ridges, model.ridge[None], padding=1)
        writer.insert_factors(schema.factor_spreads, model.spread[None])
        columns = writer.biased(model)
        if (ordinal := model.ordinal) is not None:
            shared = {"levels": ordinal.levels.tolist(), "thresholds": ordinal.thresholds.tolist()}
            columns["ordinal"] = json.dumps(shared)
        return columns

    def _save_items(self, writer: ModelWriter, model: Factors) -> None:
        import numpy as np

        # A baseline has a score for any item, but must not list one that nobody has rated.
        scored = ~np.isnan(model.item_bias) & (writer.data.item_counts > 0)
        keys, factors = writer.items.keys[scored], model.item_factors[scored]
        writer.insert(
            model_items,
            item_key=keys,
            bias=model.item_bias[scored],
            support=model.item_support[scored],
            norm=np.linalg.norm(factors, axis=1),
        )
        writer.insert_factors(schema.item_factors, factors, item_key=keys)

    def _save_trained_users(self, writer: ModelWriter, model: Factors) -> None:
        """Their biases and factors, and the offsets that a trigger adds when it folds them in."""
        import numpy as np

        from recsql.core.residuals import folded_factors, user_biases

        trained, data = model.trained, writer.data
        if not trained.any():
            return
        keys, thresholds = writer.users.keys[trained], np.full(trained.sum(), None)
        if model.ordinal is not None:
            thresholds[:] = [*map(json.dumps, model.ordinal.user_thresholds[trained].tolist())]
        writer.insert(
            model_users,
            user_key=keys,
            bias=model.user_bias[trained],
            trained=np.ones(len(keys), bool),
            thresholds=thresholds,
        )
        writer.insert_factors(schema.user_factors, model.user_factors[trained], user_key=keys)
        bias_offsets = model.user_bias - user_biases(model, data)
        writer.insert(schema.bias_offsets, user_key=keys, bias=bias_offsets[trained])
        offsets = model.user_factors - folded_factors(model, data, model.user_bias)
        n2 = data.user_counts[trained] ** 2
        writer.insert_factors(schema.factor_offsets, offsets[trained], user_key=keys, n2=n2)

    def _save_other_users(self, writer: ModelWriter, model: Factors) -> None:
        """Fold in the users whom training left out."""
        from recsql.core.residuals import folded_factors, user_biases

        data = writer.data
        writer.folded_biases(model, ~model.trained)
        others = ~model.trained & (data.user_counts > 0)
        if model.item_factors.size and others.any():
            factors = folded_factors(model, data, user_biases(model, data))[others]
            writer.insert_factors(schema.user_factors, factors, user_key=writer.users.keys[others])

    def load(self, reader: ModelReader) -> Factors:
        import numpy as np

        from recsql.core.shapes import Factors

        ridge, spread = (
            np.column_stack(reader.arrays(table, *FACTORS)).ravel()
            for table in (schema.factor_ridges, schema.factor_spreads)
        )
        keys, biases, flags = reader.arrays(model_users, "user_key", "bias", "trained")
        numbers = reader.users.of_keys(keys)
        trained, user_bias = np.zeros(len(reader.users), bool), np.zeros(len(reader.users))
        trained[numbers], user_bias[numbers] = flags, biases
        return Factors(
            item_support=reader.by_item("support", 0).astype(np.int32),
            item_factors=reader.factors(schema.item_factors, reader.items, len(ridge)),
            ridge=ridge,
            spread=spread,
            ordinal=self._load_ordinal(reader) if reader.row.ordinal else None,
            trained=trained,
            user_bias=user_bias,
            user_factors=reader.factors(schema.user_factors, reader.users, len(ridge)),
            **reader.biased(),
        )

    def _load_ordinal(self, reader: ModelReader) -> Ordinal:
        import numpy as np

        from recsql.core.shapes import Ordinal

        shared = {name: np.array(values) for name, values in json.loads(reader.row.ordinal).items()}
        by_user = np.tile(shared["thresholds"], (len(reader.users), 1))
        for key, text in reader.select(model_users, "user_key", "thresholds"):
            if text:
                by_user[reader.users.of_keys(key)] = json.loads(text)
        return Ordinal(**shared, user_thresholds=by_user)
