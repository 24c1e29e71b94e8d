"""Stores a trained model, replacing any other of the same name."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from recsql.core.shapes import Blend, Model
from recsql.store.base import bulk, schema
from recsql.store.base.schema import model_users, models, user_keys
from recsql.store.models.model_rows import ModelWriter
from recsql.store.models.model_table import Models
from recsql.store.models.shapes import SHAPES
from recsql.store.ratings import derived, packing
from recsql.store.ratings.numbering import Snapshot

NUMBER_BYTES = 36  # generous for a factor, about right for a weight with its keys and packed copy


def save(
    connection: Connection,
    model: Model,
    trained_on: Snapshot,
    name: str,
    spec: str,
    seed: int,
    member_names: Sequence[str],
) -> None:
    """`member_names` are what `explain` calls a blend's members, if there is one for each."""
    run, data = connection.execute, trained_on.data
    Models(connection).require_changeable(name)
    members = [*zip(model.members, model.weights, strict=True)] if isinstance(model, Blend) else []
    stored = [model, *(member for member, _ in members)]
    numbers = sum(SHAPES[each.shape_name].stored_numbers(each) for each in stored)
    bulk.require_space(connection, NUMBER_BYTES * numbers)
    lowest, highest = run(select(func.min(models.c.model_key), func.max(models.c.model_key))).one()
    # A retrained model keeps its key, so it stays chosen for whatever it was chosen for.
    key = connection.scalar(select(models.c.model_key).filter_by(name=name)) or highest + 1
    run(models.delete().filter_by(served_key=key))

    def write(each: Model, own_key: int, **columns: Any) -> None:
        writer = ModelWriter(connection, own_key, data, trained_on.users, trained_on.items)
        columns |= SHAPES[each.shape_name].save(writer, each)
        columns |= {"shape": each.shape_name, "predicts_ratings": bool(each.predicts_ratings)}
        run(models.insert(), {"model_key": own_key, "served_key": key, **columns})

    write(
        model,
        key,
        name=name,
        spec=spec,
        seed=seed,
        trained_on=len(data),
        changes=trained_on.changes,
        other_changes=trained_on.other_changes,
        lowest=float(data.values.min()),
        highest=float(data.values.max()),
        trained_at=time.time(),
        repeats=bool(model.repeats),
    )
    for index, (member, weight) in enumerate(members):
        label = member_names[index] if len(member_names) == len(members) else ""
        write(
            member,
            min(lowest, 0) - 1 - index,  # `sql/score/blend_scores.sql` says why it is below 0
            member_index=index,
            member_label=label or SHAPES[member.shape_name].member_label,
            blend_weight=float(weight),
        )
    if connection.scalar(select(schema.state.c.changes)) != trained_on.changes:
        _catch_up(connection, trained_on.changes)
    packing.pack_ratings(connection)  # so that the next training reads them quickly


def _catch_up(connection: Connection, since: int) -> None:
    """Remove the users who were deleted during training, and fold in those who rated meanwhile."""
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
