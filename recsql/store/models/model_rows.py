"""Converts between one model's arrays and its rows: the steps that the shapes have in common.

Arrays are indexed by the numbers of users and items, and rows hold their keys.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Row, Select, Table, bindparam, exists, select

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Indices, Mask, Offsets, starts_of
from recsql.core.residuals import user_biases
from recsql.core.shapes import Biased, Fading, Grading, Member, Model, Weights
from recsql.store.base import bulk, quick
from recsql.store.base.schema import (
    FACTORS,
    ROW_FACTORS,
    model_grades,
    model_items,
    model_steps,
    model_users,
)
from recsql.store.ratings.numbering import Numbering


@dataclass(frozen=True)
class ModelWriter:
    connection: Connection
    key: int  # of the model
    data: Dataset  # what it was trained on
    users: Numbering
    items: Numbering

    def insert(self, table: Table, **columns: NDArray[Any]) -> None:
        """Insert rows for the model, sorted by their first column, which is the fastest order."""
        order = np.argsort(next(iter(columns.values())), kind="stable")
        self.insert_sorted(table, **{name: values[order] for name, values in columns.items()})

    def insert_sorted(self, table: Table, **columns: NDArray[Any] | int) -> None:
        bulk.insert(self.connection, table, model_key=self.key, **columns)

    def insert_factors(
        self, table: Table, factors: Floats, padding: float = 0, **columns: NDArray[Any]
    ) -> None:
        """Insert each vector as rows of 16 factors, numbered by `part`, with the last padded."""
        parts = -(-factors.shape[1] // ROW_FACTORS)
        padded = np.full((len(factors), parts * ROW_FACTORS), float(padding))
        padded[:, : factors.shape[1]] = factors
        self.insert(
            table,
            **{name: np.repeat(values, parts) for name, values in columns.items()},
            part=np.tile(np.arange(parts), len(factors)),
            **dict(zip(FACTORS, padded.reshape(-1, ROW_FACTORS).T, strict=True)),
        )

    def in_key_order(
        self, model: Weights, numbering: Numbering
    ) -> tuple[Indices, Indices, Offsets]:
        """The row key and column key of each weight, sorted, and the order that sorts them."""
        keys = numbering.keys
        rows, columns = np.repeat(keys, np.diff(model.starts)), keys[model.columns]
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        return rows[order], columns[order], order

    def biased(self, model: Biased) -> dict[str, Any]:
        """Save the grading and fading. Returns the columns of `models` for the other fields."""
        grading = model.grading
        self.insert(
            model_grades,
            step=np.arange(len(grading.lows)),
            low=grading.lows,
            high=np.append(grading.lows[1:], np.inf),
            intercept=grading.intercepts,
            slope=grading.slopes,
        )
        self.fading(model.fading)
        damping = None if model.damping is None else float(model.damping)
        return {"mean": float(model.mean), "centered": bool(model.centered), "damping": damping}

    def fading(self, fading: Fading | None) -> None:
        if fading is not None:
            self.steps(fading.lows, fading.weights)

    def steps(self, lows: Floats, weights: Floats) -> None:
        self.insert(model_steps, low=lows, high=np.append(lows[1:], np.inf), weight=weights)

    def folded_biases(self, model: Biased, users: Mask) -> None:
        """Save the biases that these users' ratings give them, if the model has user biases."""
        if model.damping is not None:
            users = users & (self.users.keys > 0)  # a user with events but no rating has no key
            keys, biases = self.users.keys[users], user_biases(model, self.data)[users]
            self.insert(model_users, user_key=keys, bias=biases, trained=np.zeros(len(keys), bool))


@dataclass(frozen=True)
class ModelReader:
    connection: Connection
    row: Row[Any]  # the model's, in `models`
    users: Numbering
    items: Numbering
    built_in: Callable[[str], Member]  # builds a built-in model, given its name
    members: Sequence[tuple[Model, float]] = ()  # of a blend, already loaded, with their weights

    def select(self, table: Table, *columns: str) -> Iterable[Any]:
        """The model's rows, in key order. If it is loaded for one user, only that user's."""
        one_user = len(self.users) == 1 and "user_key" in table.c
        asked = {"model": self.row.model_key, "user": int(self.users.keys[0]) if one_user else 0}
        return quick.run(self.connection, _rows_query(table, columns, one_user), **asked)

    def has_row(self, table: Table, condition: ColumnElement[bool]) -> bool:
        matching = exists().where(table.c.model_key == self.row.model_key, condition)
        return bool(self.connection.scalar(select(matching)))

    def arrays(self, table: Table, *columns: str) -> Sequence[NDArray[Any]]:
        """An array for each column: of integers for keys, and of floats for all others."""
        kinds = "".join("i" if name.endswith(("_key", "part")) else "d" for name in columns)
        return bulk.columns_of(self.select(table, *columns), kinds)

    def by_item(self, column: str, missing: float) -> Floats:
        """A column of `model_items`, by item number, with `missing` for items that have no row."""
        keys, values = self.arrays(model_items, "item_key", column)
        placed = np.full(len(self.items) + 1, missing, float)
        placed[self.items.of_keys(keys)] = values
        return placed[:-1]  # an item that was erased after training has the number -1

    def factors(self, table: Table, numbering: Numbering, width: int) -> Floats:
        """A table of factors as a matrix, with a row for each user or item."""
        values = chain.from_iterable(self.select(table, *table.c.keys()[1:]))
        rows = np.fromiter(values, float).reshape(-1, 2 + ROW_FACTORS)
        keys, parts = rows[:, :2].astype(np.int32).T
        matrix = np.zeros((len(numbering) + 1, width // ROW_FACTORS, ROW_FACTORS))
        matrix[numbering.of_keys(keys), parts] = rows[:, 2:]
        return matrix[:-1].reshape(len(numbering), width)

    def sparse_matrix(
        self, entries: Sequence[NDArray[Any]], numbering: Numbering
    ) -> tuple[dict[str, Any], Offsets]:
        """The CSR fields of `Weights`, from arrays of row keys, column keys and weights.

        Also returns which of the entries the matrix holds, in its order.
        """
        row_keys, column_keys, weights = entries
        rows, columns = numbering.of_keys(row_keys), numbering.of_keys(column_keys)
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        order = order[(rows[order] >= 0) & (columns[order] >= 0)]  # some may have been erased
        starts = starts_of(rows[order], len(numbering))
        return {"starts": starts, "columns": columns[order], "weights": weights[order]}, order

    def biased(self) -> dict[str, Any]:
        """The fields of `Biased`."""
        return {
            "item_bias": self.by_item("bias", np.nan),
            "mean": self.row.mean,
            "damping": self.row.damping,
            "grading": Grading(*self.arrays(model_grades, "low", "intercept", "slope")),
            "centered": bool(self.row.centered),
            "predicts_ratings": bool(self.row.predicts_ratings),
            "fading": self.fading(),
            "repeats": bool(self.row.repeats),
        }

    def fading(self) -> Fading | None:
        lows, weights = self.arrays(model_steps, "low", "weight")
        return Fading(lows, weights) if len(lows) else None


@cache
def _rows_query(table: Table, columns: tuple[str, ...], one_user: bool) -> Select[Any]:
    query = select(*table.c[columns]).where(table.c.model_key == bindparam("model"))
    if one_user:
        query = query.where(table.c.user_key == bindparam("user"))
    return query.order_by(*table.primary_key)
