"""Writes a model of any shape as rows, in place of any other of its name."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, func, select

from recsql.core.ratings import Floats
from recsql.core.residuals import folded_factors, user_biases
from recsql.core.shapes import (
    Affinities,
    Blend,
    Factors,
    ItemWeights,
    Member,
    Model,
    OwnItems,
    Sequences,
    Similarities,
    UserWeights,
    Weights,
)
from recsql.store.base import bulk, schema
from recsql.store.base.schema import (
    FACTORS,
    ROW_FACTORS,
    model_items,
    model_users,
    models,
    user_keys,
)
from recsql.store.models.model_table import Models
from recsql.store.ratings import derived, packing
from recsql.store.ratings.numbering import Snapshot

NUMBER_BYTES = 36  # generous for a factor, about right for a weight with its keys and its pack
# What `explain` calls a blend's members where its settings do not name each one.
MEMBER_LABELS = {
    OwnItems: "own items",
    Sequences: "next items",
    ItemWeights: "similar items",
    UserWeights: "similar users",
    Similarities: "distance",
    Affinities: "affinity",
}


def save(
    connection: Connection,
    model: Model,
    trained_on: Snapshot,
    name: str,
    spec: str,
    seed: int,
    member_names: Sequence[str],
) -> None:
    run, data = connection.execute, trained_on.data
    Models(connection).require_changeable(name)
    members = model.members if isinstance(model, Blend) else (model,)
    bulk.require_space(connection, NUMBER_BYTES * sum(map(_numbers, members)))
    lowest, highest = run(select(func.min(models.c.model_key), func.max(models.c.model_key))).one()
    # It keeps its key, and so its place as the default.
    key = connection.scalar(select(models.c.model_key).filter_by(name=name)) or highest + 1
    run(models.delete().filter_by(served_key=key))
    header = {
        "served_key": key,
        "name": name,
        "spec": spec,
        "seed": seed,
        "trained_on": len(data),
        "changes": trained_on.changes,
        "other_changes": trained_on.other_changes,
        "lowest": float(data.values.min()),
        "highest": float(data.values.max()),
        "trained_at": time.time(),
        "repeats": bool(model.repeats),
    }
    if isinstance(model, Blend):
        _Writer(connection, key, trained_on).header(
            **header,
            shape="blend",
            predicts_ratings=bool(model.predicts_ratings),
            mean=float(model.intercept),
            blend_weight=float(sum(model.weights)),
        )
        for place, (member, weight) in enumerate(zip(members, model.weights, strict=True), 1):
            writer = _Writer(connection, min(lowest, 0) - place, trained_on)
            label = member_names[place - 1] if len(member_names) == len(members) else ""
            label = label or MEMBER_LABELS.get(type(member), "factors")
            writer.member(member, served_key=key, spec=label, blend_weight=float(weight))
    else:
        _Writer(connection, key, trained_on).member(model, **header)
    if connection.scalar(select(schema.state.c.changes)) != trained_on.changes:
        _catch_up(connection, trained_on.changes)
    packing.pack_ratings(connection)  # for the next training


def _catch_up(connection: Connection, since: int) -> None:
    """Allow for ratings that came and users that went while the model trained."""
    weights = schema.user_weights.c
    for key in (
        model_users.c.user_key,
        schema.user_factors.c.user_key,
        schema.bias_offsets.c.user_key,
        schema.factor_offsets.c.user_key,
        weights.user_key,
        weights.neighbor_key,
    ):
        connection.execute(key.table.delete().where(key.not_in(select(user_keys.c.user_key))))
    derived.fold_in(connection, user_keys.c.changed >= since)


def _numbers(member: Member) -> int:
    if isinstance(member, Factors):
        return member.item_factors.size + 2 * member.user_factors.size
    return 0 if isinstance(member, Similarities | OwnItems) else len(member.weights)


@dataclass(frozen=True)
class _Writer:
    connection: Connection
    key: int
    snapshot: Snapshot

    def header(self, **values: Any) -> None:
        self.connection.execute(models.insert(), {"model_key": self.key, **values})

    def rows(self, into: Table, **columns: NDArray[Any]) -> None:
        """Insert rows under the model's key, in the order of their first column."""
        order = np.argsort(next(iter(columns.values())), kind="stable")
        ordered = {name: values[order] for name, values in columns.items()}
        bulk.insert(self.connection, into, model_key=self.key, **ordered)

    def member(self, model: Member, **header: Any) -> None:
        header["predicts_ratings"] = bool(model.predicts_ratings)
        if isinstance(model, Similarities):
            self.header(**header, shape="affinity" if isinstance(model, Affinities) else "distance")
            return
        if isinstance(model, Sequences):
            self._steps(np.arange(1.0, len(model.place_weights) + 1), model.place_weights)
        elif model.fading is not None:
            self._steps(model.fading.lows, model.fading.weights)
        if isinstance(model, OwnItems):
            self.header(**header, shape="own_items", default_weight=float(model.default_weight))
            keys = self.snapshot.items.keys
            self.rows(model_items, item_key=keys, bias=np.zeros(len(keys)), lift=model.item_weights)
            return
        header |= {"mean": float(model.mean), "centered": bool(model.centered)}
        header["damping"] = None if model.damping is None else float(model.damping)
        grading = model.grading
        self.rows(
            schema.model_grades,
            step=np.arange(len(grading.lows)),
            low=grading.lows,
            high=np.append(grading.lows[1:], np.inf),
            intercept=grading.intercepts,
            slope=grading.slopes,
        )
        if isinstance(model, Factors):
            self._factors(model, header)
        else:
            self._weights(model, header)

    def _steps(self, lows: Floats, weights: Floats) -> None:
        self.rows(schema.model_steps, low=lows, high=np.append(lows[1:], np.inf), weight=weights)

    def _weights(self, model: Weights, header: dict[str, Any]) -> None:
        by_item = isinstance(model, ItemWeights)
        into = schema.item_weights if by_item else schema.user_weights
        shrink = None if model.shrink is None else float(model.shrink)
        self.header(
            **header,
            shape="sequences" if isinstance(model, Sequences) else into.name,
            shrink=shrink,
            leads=isinstance(model, ItemWeights) and model.leads,
        )
        users, items, scored = self.snapshot.users, self.snapshot.items, ~np.isnan(model.item_bias)
        of_items: dict[str, Any] = {"item_key": items.keys, "bias": model.item_bias}
        if isinstance(model, UserWeights) and model.lift is not None:
            of_items["lift"] = model.lift
        self.rows(model_items, **{name: values[scored] for name, values in of_items.items()})
        self._late_users(model, np.ones(len(users), bool))
        keys = (items if by_item else users).keys
        rows, columns = np.repeat(keys, np.diff(model.starts)), keys[model.columns]
        order = np.argsort(rows.astype(np.int64) << 32 | columns)
        _, row, column = into.primary_key
        values: dict[str, Any] = {
            row.name: rows[order],
            column.name: columns[order],
            "weight": model.weights[order],
        }
        if isinstance(model, ItemWeights):
            values["shift"] = 0 if model.offsets is None else model.offsets[order]
            packing.pack_weights(self.connection, self.key, [*values.values()][:3])
        bulk.insert(self.connection, into, model_key=self.key, **values)

    def _factors(self, model: Factors, header: dict[str, Any]) -> None:
        ordinal, trained = model.ordinal, model.trained
        thresholds = np.full(trained.sum(), None)
        if ordinal is not None:
            shared = {"levels": ordinal.levels.tolist(), "thresholds": ordinal.thresholds.tolist()}
            header["ordinal"] = json.dumps(shared)
            thresholds[:] = [json.dumps(row) for row in ordinal.user_thresholds[trained].tolist()]
        self.header(**header, shape="factors")
        # A baseline has a score for any item, but must not list one that nobody has rated.
        scored = ~np.isnan(model.item_bias) & (self.snapshot.data.item_counts > 0)
        items, users = self.snapshot.items.keys[scored], self.snapshot.users.keys[trained]
        factors = model.item_factors[scored]
        self.rows(
            model_items,
            item_key=items,
            bias=model.item_bias[scored],
            support=model.item_support[scored],
            norm=np.linalg.norm(factors, axis=1),
        )
        self.rows(
            model_users,
            user_key=users,
            bias=model.user_bias[trained],
            trained=trained[trained],
            thresholds=thresholds,
        )
        self._late_users(model, ~trained)
        if trained.any():
            data = self.snapshot.data
            biases = model.user_bias - user_biases(model, data)
            offsets = model.user_factors - folded_factors(model, data, model.user_bias)
            self.rows(schema.bias_offsets, user_key=users, bias=biases[trained])
            n2 = data.user_counts[trained] ** 2
            self.rows(schema.factor_offsets, **_in_parts(offsets[trained], user_key=users, n2=n2))
        self.rows(schema.item_factors, **_in_parts(factors, item_key=items))
        self.rows(schema.user_factors, **_in_parts(model.user_factors[trained], user_key=users))
        self.rows(schema.factor_ridges, **_in_parts(model.ridge[None], padding=1))
        self.rows(schema.factor_spreads, **_in_parts(model.spread[None]))
        late = ~trained & (self.snapshot.data.user_counts > 0)
        if factors.size and late.any():
            data = self.snapshot.data
            folded = folded_factors(model, data, user_biases(model, data))[late]
            self.rows(
                schema.user_factors, **_in_parts(folded, user_key=self.snapshot.users.keys[late])
            )

    def _late_users(self, model: Any, late: NDArray[np.bool_]) -> None:
        if model.damping is not None:
            keys, biases = self.snapshot.users.keys, user_biases(model, self.snapshot.data)
            late = late & (keys > 0)
            self.rows(model_users, user_key=keys[late], bias=biases[late], trained=~late[late])


def _in_parts(factors: Floats, padding: float = 0, **keys: Any) -> dict[str, NDArray[Any]]:
    """Columns for a table of factors: any key, the part, and that part's sixteen factors."""
    parts = -(-factors.shape[1] // ROW_FACTORS)
    padded = np.full((len(factors), parts * ROW_FACTORS), float(padding))
    padded[:, : factors.shape[1]] = factors
    return {
        **{name: np.repeat(values, parts) for name, values in keys.items()},
        "part": np.tile(np.arange(parts), len(factors)),
        **dict(zip(FACTORS, padded.reshape(-1, ROW_FACTORS).T, strict=True)),
    }
