"""Writes a model of any shape as rows, in place of any other of its name."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, column, table

from recsql.core.ratings import Floats, Indices
from recsql.core.residuals import user_biases
from recsql.core.shapes import Blend, Factors, ItemWeights, Member, Model, Similarities, Weights
from recsql.store import bulk, models
from recsql.store.matrix import Snapshot

ROW_FACTORS = 16
NUMBER_BYTES = 24  # generous for a factor, about right for a weight with its keys


def save(
    connection: Connection,
    name: str,
    spec: str,
    seed: int,
    model: Model,
    data: Snapshot,
    member_names: Sequence[str] = (),
) -> None:
    run = connection.exec_driver_sql
    models.require_changeable(connection, name)
    members = model.members if isinstance(model, Blend) else (model,)
    bulk.require_space(connection, NUMBER_BYTES * sum(map(_numbers, members)), "Free some.")
    lowest, highest = run("SELECT min(model_key), max(model_key) FROM models").one()
    # It keeps its key, and so its place as the default.
    key = run("SELECT model_key FROM models WHERE name = ?", (name,)).scalar() or highest + 1
    models.delete(connection, key)
    header = {
        "served_key": key,
        "name": name,
        "spec": spec,
        "seed": seed,
        "trained_on": len(data.ratings),
        "changes": data.changes,
        "lowest": float(data.ratings.values.min()),
        "highest": float(data.ratings.values.max()),
        "trained_at": time.time(),
    }
    if isinstance(model, Blend):
        _Writer(connection, key, data).header(
            **header,
            shape="blend",
            predicts_ratings=bool(model.predicts_ratings),
            mean=float(model.intercept),
            blend_weight=float(sum(model.weights)),
        )
        for place, (member, weight) in enumerate(zip(members, model.weights, strict=True), 1):
            writer = _Writer(connection, min(lowest, 0) - place, data)
            label = member_names[place - 1] if len(member_names) == len(members) else name
            writer.member(member, served_key=key, spec=label, blend_weight=float(weight))
    else:
        _Writer(connection, key, data).member(model, **header)
    if run("SELECT changes FROM state").scalar() != data.changes:
        _catch_up(connection)


def _catch_up(connection: Connection) -> None:
    """Allow for ratings that came and users that went while the model trained."""
    for name, key in (
        ("model_users", "user_key"),
        ("user_factors", "user_key"),
        ("user_weights", "user_key"),
        ("user_weights", "neighbor_key"),
    ):
        connection.exec_driver_sql(
            f"DELETE FROM {name} WHERE {key} NOT IN (SELECT user_key FROM user_keys)"
        )
    connection.exec_driver_sql("UPDATE user_keys SET rating_count = rating_count")


def _numbers(member: Member) -> int:
    if isinstance(member, Factors):
        return member.item_factors.size + member.user_factors.size
    return 0 if isinstance(member, Similarities) else len(member.weights)


@dataclass(frozen=True)
class _Writer:
    connection: Connection
    key: int
    data: Snapshot

    def header(self, **values: Any) -> None:
        values["model_key"] = self.key
        self.connection.execute(table("models", *map(column, values)).insert(), values)

    def rows(self, into: str, *columns: NDArray[Any]) -> None:
        """Insert rows that start with the model's key, in the order of their first column."""
        order = np.argsort(columns[0], kind="stable")
        ordered = (values[order] for values in columns)
        bulk.insert(self.connection, into, *ordered, row=f"{self.key}, {{}}")

    def member(self, model: Member, **header: Any) -> None:
        header["predicts_ratings"] = bool(model.predicts_ratings)
        if isinstance(model, Similarities):
            self.header(**header, shape="distance")
            return
        header |= {"mean": float(model.mean), "centered": bool(model.centered)}
        header["damping"] = None if model.damping is None else float(model.damping)
        grading = model.grading
        steps, highs = np.arange(len(grading.lows)), np.append(grading.lows[1:], np.inf)
        self.rows("model_grades", steps, grading.lows, highs, grading.intercepts, grading.slopes)
        if isinstance(model, Factors):
            self._factors(model, header)
        else:
            self._weights(model, header)

    def _weights(self, model: Weights, header: dict[str, Any]) -> None:
        by_item = isinstance(model, ItemWeights)
        shape = "item_weights" if by_item else "user_weights"
        self.header(
            **header, shape=shape, shrink=None if model.shrink is None else model.shrink * 1.0
        )
        scored = ~np.isnan(model.item_bias)
        items = self.data.items.keys[scored]
        self.rows("model_items (model_key, item_key, bias)", items, model.item_bias[scored])
        self._late_users(model, np.ones(len(self.data.users), bool))
        keys = (self.data.items if by_item else self.data.users).keys
        rows, columns = np.repeat(keys, np.diff(model.starts)), keys[model.columns]
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        values: list[NDArray[Any]] = [rows, columns, model.weights]
        row = f"{self.key}, {{}}"
        if isinstance(model, ItemWeights) and model.offsets is not None:
            values.append(model.offsets)
        elif by_item:
            row += ", 0"
        bulk.insert(self.connection, shape, *(each[order] for each in values), row=row)

    def _factors(self, model: Factors, header: dict[str, Any]) -> None:
        ordinal, trained = model.ordinal, model.trained
        thresholds = np.full(trained.sum(), None)
        if ordinal is not None:
            shared = {"levels": ordinal.levels.tolist(), "thresholds": ordinal.thresholds.tolist()}
            header["ordinal"] = json.dumps(shared)
            thresholds[:] = [json.dumps(row) for row in ordinal.user_thresholds[trained].tolist()]
        self.header(**header, shape="factors")
        # A baseline has a score for any item, but must not list one that nobody has rated.
        scored = ~np.isnan(model.item_bias) & (self.data.ratings.item_counts > 0)
        items, users = self.data.items.keys[scored], self.data.users.keys[trained]
        factors = model.item_factors[scored]
        norms = np.linalg.norm(factors, axis=1)
        self.rows("model_items", items, model.item_bias[scored], model.item_support[scored], norms)
        self.rows("model_users", users, model.user_bias[trained], trained[trained], thresholds)
        self._late_users(model, ~trained)
        self.rows("item_factors", *_in_parts(items, factors))
        self.rows("user_factors", *_in_parts(users, model.user_factors[trained]))
        one = np.zeros(1, np.int32)
        self.rows("factor_ridges", *_in_parts(one, model.ridge[None], padding=1)[1:])
        self.rows("factor_spreads", *_in_parts(one, model.spread[None])[1:])
        if factors.size and not trained.all():
            self.connection.exec_driver_sql(
                "INSERT INTO user_factors SELECT * FROM folded_factors WHERE model_key = ?",
                (self.key,),
            )

    def _late_users(self, model: Any, late: NDArray[np.bool_]) -> None:
        if model.damping is not None:
            users, biases = self.data.users.keys[late], user_biases(model, self.data.ratings)[late]
            into = "model_users (model_key, user_key, bias, trained)"
            self.rows(into, users, biases, np.zeros(len(users), int))


def _in_parts(keys: Indices, factors: Floats, padding: float = 0) -> list[NDArray[Any]]:
    """Columns for a table of factors: the key, the part, and that part's sixteen factors."""
    parts = -(-factors.shape[1] // ROW_FACTORS)
    padded = np.full((len(keys), parts * ROW_FACTORS), float(padding))
    padded[:, : factors.shape[1]] = factors
    numbers = np.tile(np.arange(parts), len(keys))
    return [np.repeat(keys, parts), numbers, *padded.reshape(-1, ROW_FACTORS).T]
