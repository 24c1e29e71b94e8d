"""Reads a stored model back into its shape, for the array scorers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row

from recsql.core.ratings import Floats, starts_of
from recsql.core.shapes import (
    Blend,
    Factors,
    Grading,
    ItemWeights,
    Member,
    Model,
    Ordinal,
    Similarities,
    UserWeights,
)
from recsql.store import bulk
from recsql.store.matrix import Numbering
from recsql.store.save_model import ROW_FACTORS

FACTORS = ", ".join(f"f{number}" for number in range(ROW_FACTORS))


def load(
    connection: Connection,
    key: int,
    users: Numbering,
    items: Numbering,
    similarities: Callable[[], Similarities],
) -> Model:
    """The model over these users and items. `similarities` supplies `distance`, if it is needed."""
    query = "SELECT * FROM models WHERE served_key = ? ORDER BY model_key DESC"
    header, *parts = connection.exec_driver_sql(query, (key,))

    def member(row: Row[Any]) -> Member:
        if row.shape == "distance":
            return similarities()
        reader = _Reader(connection, row, users, items)
        return reader.factors() if row.shape == "factors" else reader.weights()

    if not parts:
        return member(header)
    return Blend(
        members=tuple(map(member, parts)),
        weights=tuple(part.blend_weight for part in parts),
        intercept=header.mean,
        predicts_ratings=bool(header.predicts_ratings),
    )


def item_weights(connection: Connection, key: int, items: Numbering) -> ItemWeights:
    """A model of the one shape that needs no numbering of users."""
    header = connection.exec_driver_sql("SELECT * FROM models WHERE model_key = ?", (key,)).one()
    model = _Reader(connection, header, items, items).weights()
    assert isinstance(model, ItemWeights)
    return model


@dataclass(frozen=True)
class _Reader:
    connection: Connection
    header: Row[Any]
    users: Numbering
    items: Numbering

    def fetch(self, columns: str, table: str, kinds: str, rest: str = "") -> list[NDArray[Any]]:
        query = f"SELECT {columns} FROM {table} WHERE model_key = ? {rest}"
        return bulk.fetch(self.connection, query, kinds, [self.header.model_key])

    def by_item(self, column: str, missing: float) -> Floats:
        keys, values = self.fetch(f"item_key, {column}", "model_items", "id")
        placed = np.full(len(self.items), missing, float)
        placed[self.items.of_keys(keys)] = values
        return placed

    def common(self) -> dict[str, Any]:
        grades = self.fetch("low, intercept, slope", "model_grades", "ddd", "ORDER BY step")
        return {
            "item_bias": self.by_item("bias", np.nan),
            "mean": self.header.mean,
            "damping": self.header.damping,
            "grading": Grading(*grades),
            "centered": bool(self.header.centered),
            "predicts_ratings": bool(self.header.predicts_ratings),
        }

    def weights(self) -> ItemWeights | UserWeights:
        table, settings = self.header.shape, self.common()
        by_item = table == "item_weights"
        numbering = self.items if by_item else self.users
        row, column = ("rated_key", "item_key") if by_item else ("user_key", "neighbor_key")
        # Each value fetched costs a Python object, so the rows come as a count each.
        keys, counts = self.fetch(f"{row}, count(*)", table, "ii", f"GROUP BY {row} ORDER BY {row}")
        in_order = f"ORDER BY {row}, {column}"
        columns, weights = self.fetch(f"{column}, weight", table, "id", in_order)
        rows, columns = numbering.of_keys(np.repeat(keys, counts)), numbering.of_keys(columns)
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        order = order[(rows[order] >= 0) & (columns[order] >= 0)]  # a neighbor may have left
        if by_item and len(self.fetch("1", table, "i", "AND shift <> 0 LIMIT 1")[0]):
            settings["offsets"] = self.fetch("shift", table, "d", in_order)[0][order]
        return (ItemWeights if by_item else UserWeights)(
            starts=starts_of(rows[order], len(numbering)),
            columns=columns[order],
            weights=weights[order],
            shrink=self.header.shrink,
            **settings,
        )

    def factors(self) -> Factors:
        ridge, spread = (
            np.column_stack(self.fetch(FACTORS, table, "d" * ROW_FACTORS, "ORDER BY part")).ravel()
            for table in ("factor_ridges", "factor_spreads")
        )
        keys, biases = self.fetch("user_key, bias", "model_users", "id", "AND trained")
        trained, user_bias = np.zeros(len(self.users), bool), np.zeros(len(self.users))
        trained[self.users.of_keys(keys)] = True
        user_bias[self.users.of_keys(keys)] = biases
        return Factors(
            item_support=self.by_item("support", 0).astype(np.int32),
            item_factors=self._matrix("item", self.items, len(ridge)),
            user_factors=self._matrix("user", self.users, len(ridge)),
            user_bias=user_bias,
            trained=trained,
            ridge=ridge,
            spread=spread,
            ordinal=self._ordinal() if self.header.ordinal else None,
            **self.common(),
        )

    def _matrix(self, noun: str, numbering: Numbering, width: int) -> Floats:
        keys, parts, *factors = self.fetch(
            f"{noun}_key, part, {FACTORS}", f"{noun}_factors", "ii" + "d" * ROW_FACTORS
        )
        matrix = np.zeros((len(numbering), width // ROW_FACTORS, ROW_FACTORS))
        matrix[numbering.of_keys(keys), parts] = np.column_stack(factors)
        return matrix.reshape(len(numbering), width)

    def _ordinal(self) -> Ordinal:
        shared = {
            name: np.array(values) for name, values in json.loads(self.header.ordinal).items()
        }
        own = np.tile(shared["thresholds"], (len(self.users), 1))
        query = (
            "SELECT user_id, thresholds FROM model_users JOIN user_keys USING (user_key)"
            " WHERE model_key = ? AND trained"
        )
        for user_id, text in self.connection.exec_driver_sql(query, (self.header.model_key,)):
            own[self.users.of_id[user_id]] = json.loads(text)
        return Ordinal(**shared, user_thresholds=own)
