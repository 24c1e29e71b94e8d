"""Reads a stored model back into arrays."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from recsql.core.shapes import Member, Model
from recsql.store.base.schema import models
from recsql.store.models.model_rows import ModelReader
from recsql.store.models.shapes import SHAPES
from recsql.store.ratings.numbering import Numbering

_MODEL_THEN_MEMBERS = (
    select(models)
    .where(models.c.served_key == bindparam("key"))
    .order_by(models.c.member_index.nulls_first())
)


def load(
    connection: Connection,
    key: int,
    users: Numbering,
    items: Numbering,
    built_in: Callable[[str], Member],
) -> Model:
    def read(row: Row[Any], members: Sequence[tuple[Model, float]] = ()) -> Model:
        return SHAPES[row.shape].load(ModelReader(connection, row, users, items, built_in, members))

    own_row, *member_rows = connection.execute(_MODEL_THEN_MEMBERS, {"key": key})
    return read(own_row, [(read(row), row.blend_weight) for row in member_rows])
