"""Reads a stored model back into its shape, for the array scorers."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, Select, Table, bindparam, exists, select

from recsql.core.ratings import Floats, starts_of
from recsql.core.shapes import (
    Blend,
    Factors,
    Fading,
    Grading,
    ItemWeights,
    Member,
    Model,
    Ordinal,
    OwnItems,
    Sequences,
    UserWeights,
)
from recsql.store.base import bulk, quick, schema
from recsql.store.base.schema import (
    FACTORS,
    ROW_FACTORS,
    model_items,
    model_users,
    models,
    user_factors,
)
from recsql.store.models.model_table import BUILT_IN
from recsql.store.ratings import packing
from recsql.store.ratings.numbering import Numbering

_WEIGHTS: dict[str, type[ItemWeights | UserWeights]] = {
    "item_weights": ItemWeights,
    "sequences": Sequences,
    "user_weights": UserWeights,
}
_MEMBERS = (
    select(models)
    .where(models.c.served_key == bindparam("key"))
    .order_by(models.c.model_key.desc())
)


def load(
    connection: Connection,
    key: int,
    users: Numbering,
    items: Numbering,
    built_in: Callable[[str], Member],
) -> Model:
    header, *members = connection.execute(_MEMBERS, {"key": key})

    def member(row: Row[Any]) -> Member:
        if row.shape in BUILT_IN:
            return built_in(row.shape)
        reader = _Reader(connection, row, users, items)
        by_shape = {"factors": reader.factors, "own_items": reader.own_items}
        return by_shape.get(row.shape, reader.weights)()

    if header.shape != "blend":
        return member(header)
    return Blend(
        members=tuple(map(member, members)),
        weights=tuple(row.blend_weight for row in members),
        intercept=header.mean,
        predicts_ratings=bool(header.predicts_ratings),
        repeats=bool(header.repeats),
    )


@cache
def _query(table: Table, columns: tuple[str, ...], one_user: bool) -> Select[Any]:
    """A model's rows in key order."""
    query = select(*table.c[columns]).where(table.c.model_key == bindparam("model"))
    if one_user:
        query = query.where(table.c.user_key == bindparam("user"))
    return query.order_by(*table.primary_key)


@dataclass(frozen=True)
class _Reader:
    connection: Connection
    header: Row[Any]
    users: Numbering
    items: Numbering

    def select(self, table: Table, *columns: str) -> Iterable[Any]:
        one_user = len(self.users) == 1 and "user_key" in table.c
        asked = {"model": self.header.model_key, "user": int(self.users.keys[0]) if one_user else 0}
        return quick.run(self.connection, _query(table, columns, one_user), **asked)

    def fetch(self, table: Table, *columns: str) -> Sequence[NDArray[Any]]:
        """Keys as integers, and all else as floats."""
        kinds = "".join("i" if name.endswith(("_key", "part")) else "d" for name in columns)
        return bulk.columns_of(self.select(table, *columns), kinds)

    def by_item(self, column: str, missing: float) -> Floats:
        keys, values = self.fetch(model_items, "item_key", column)
        placed = np.full(len(self.items) + 1, missing, float)
        placed[self.items.of_keys(keys)] = values
        return placed[:-1]  # the last place took those that have been erased since

    def common(self) -> dict[str, Any]:
        return {
            "item_bias": self.by_item("bias", np.nan),
            "mean": self.header.mean,
            "damping": self.header.damping,
            "grading": Grading(*self.fetch(schema.model_grades, "low", "intercept", "slope")),
            "centered": bool(self.header.centered),
            "predicts_ratings": bool(self.header.predicts_ratings),
            "fading": self.steps(),
            "repeats": bool(self.header.repeats),
        }

    def steps(self) -> Fading | None:
        lows, weights = self.fetch(schema.model_steps, "low", "weight")
        return Fading(lows, weights) if len(lows) else None

    def own_items(self) -> Member:
        weight = self.header.default_weight
        return OwnItems(
            item_weights=self.by_item("lift", weight),
            default_weight=weight,
            fading=self.steps(),
            repeats=bool(self.header.repeats),
        )

    def weights(self) -> Member:
        shape, settings = _WEIGHTS[self.header.shape], self.common()
        by_item = shape is not UserWeights
        table = schema.item_weights if by_item else schema.user_weights
        if by_item:
            settings["leads"] = bool(self.header.leads)
        if shape is Sequences:
            settings |= {"place_weights": settings["fading"].weights, "fading": None}
        if shape is UserWeights:
            settings["lift"] = np.nan_to_num(self.by_item("lift", 1), nan=1)
        numbering, (_, row, column) = self.items if by_item else self.users, table.primary_key
        own = table.c.model_key == self.header.model_key
        packed = packing.weights_of(self.connection, self.header.model_key)
        rows, columns, weights = packed or self.fetch(table, row.name, column.name, "weight")
        rows, columns = numbering.of_keys(rows), numbering.of_keys(columns)
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        order = order[(rows[order] >= 0) & (columns[order] >= 0)]  # a neighbor may have left
        if by_item and self.connection.scalar(select(exists().where(own, table.c.shift != 0))):
            settings["offsets"] = self.fetch(table, "shift")[0][order]
        return shape(
            starts=starts_of(rows[order], len(numbering)),
            columns=columns[order],
            weights=weights[order],
            shrink=self.header.shrink,
            **settings,
        )

    def factors(self) -> Member:
        ridge, spread = (
            np.column_stack(self.fetch(table, *FACTORS)).ravel()
            for table in (schema.factor_ridges, schema.factor_spreads)
        )
        keys, biases, flags = self.fetch(model_users, "user_key", "bias", "trained")
        numbers = self.users.of_keys(keys)
        trained, user_bias = np.zeros(len(self.users), bool), np.zeros(len(self.users))
        trained[numbers], user_bias[numbers] = flags, biases
        return Factors(
            item_support=self.by_item("support", 0).astype(np.int32),
            item_factors=self._matrix(schema.item_factors, self.items, len(ridge)),
            ridge=ridge,
            spread=spread,
            ordinal=self._ordinal() if self.header.ordinal else None,
            trained=trained,
            user_bias=user_bias,
            user_factors=self._matrix(user_factors, self.users, len(ridge)),
            **self.common(),
        )

    def _matrix(self, table: Table, numbering: Numbering, width: int) -> Floats:
        values = chain.from_iterable(self.select(table, *table.c.keys()[1:]))
        rows = np.fromiter(values, float).reshape(-1, 2 + ROW_FACTORS)
        keys, parts = rows[:, :2].astype(np.int32).T
        matrix = np.zeros((len(numbering) + 1, width // ROW_FACTORS, ROW_FACTORS))
        matrix[numbering.of_keys(keys), parts] = rows[:, 2:]
        return matrix[:-1].reshape(len(numbering), width)

    def _ordinal(self) -> Ordinal:
        shared = {
            name: np.array(values) for name, values in json.loads(self.header.ordinal).items()
        }
        own = np.tile(shared["thresholds"], (len(self.users), 1))
        for key, text in self.select(model_users, "user_key", "thresholds"):
            if text:
                own[self.users.of_keys(key)] = json.loads(text)
        return Ordinal(**shared, user_thresholds=own)
