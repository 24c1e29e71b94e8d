"""Reads a stored model back into its shape, for the array scorers."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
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
    users: Numbering | None,
    items: Numbering,
    similarities: Callable[[], Similarities] | None = None,
) -> Model:
    """The model over these users and items. `similarities` supplies `distance`, if it is needed.

    With no `users`, it has one, who is untrained; `for_user` puts any other in their place.
    """
    header, members = _rows(connection, key)

    def member(row: Row[Any]) -> Member:
        if row.shape == "distance" and similarities:
            return similarities()
        reader = _Reader(connection, row, _one_user(0) if users is None else users, items)
        return reader.factors() if row.shape == "factors" else reader.weights()

    if header.shape != "blend":
        return member(header)
    return Blend(
        members=tuple(map(member, members)),
        weights=tuple(row.blend_weight for row in members),
        intercept=header.mean,
        predicts_ratings=bool(header.predicts_ratings),
    )


def for_user(connection: Connection, key: int, model: Model, user_key: int) -> Model:
    """A model that was loaded with no users, with what it has learned about this one."""
    if isinstance(model, ItemWeights):
        return model

    def member(row: Row[Any], loaded: Member) -> Member:
        if not isinstance(loaded, Factors):
            return loaded
        reader = _Reader(connection, row, _one_user(user_key), _one_user(0))
        return replace(loaded, **reader.trained_users(len(loaded.ridge)))

    _, rows = _rows(connection, key)
    if isinstance(model, Blend):
        return replace(model, members=tuple(map(member, rows, model.members)))
    return member(rows[0], model)


def _rows(connection: Connection, key: int) -> tuple[Row[Any], list[Row[Any]]]:
    """A model's row, and those of its members, which for all but a blend is itself."""
    query = "SELECT * FROM models WHERE served_key = ? ORDER BY model_key DESC"
    header, *members = connection.exec_driver_sql(query, (key,))
    return header, members or [header]


def _one_user(key: int) -> Numbering:
    return Numbering([""], np.array([key], np.int32))


@dataclass(frozen=True)
class _Reader:
    connection: Connection
    header: Row[Any]
    users: Numbering
    items: Numbering

    @property
    def only_user(self) -> str:
        return f"AND user_key = {self.users.keys[0]}" if len(self.users) == 1 else ""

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
        return Factors(
            item_support=self.by_item("support", 0).astype(np.int32),
            item_factors=self._matrix("item", self.items, len(ridge)),
            ridge=ridge,
            spread=spread,
            ordinal=self._ordinal() if self.header.ordinal else None,
            **self.trained_users(len(ridge)),
            **self.common(),
        )

    def trained_users(self, width: int) -> dict[str, Any]:
        keys, biases = self.fetch(
            "user_key, bias", "model_users", "id", f"AND trained {self.only_user}"
        )
        numbers = self.users.of_keys(keys)
        trained, user_bias = np.zeros(len(self.users), bool), np.zeros(len(self.users))
        trained[numbers], user_bias[numbers] = True, biases
        factors = self._matrix("user", self.users, width, self.only_user)
        return {"trained": trained, "user_bias": user_bias, "user_factors": factors}

    def _matrix(self, noun: str, numbering: Numbering, width: int, rest: str = "") -> Floats:
        keys, parts, *factors = self.fetch(
            f"{noun}_key, part, {FACTORS}", f"{noun}_factors", "ii" + "d" * ROW_FACTORS, rest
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
            f" WHERE model_key = ? AND trained {self.only_user}"
        )
        for user_id, text in self.connection.exec_driver_sql(query, (self.header.model_key,)):
            own[self.users.of_id[user_id]] = json.loads(text)
        return Ordinal(**shared, user_thresholds=own)
