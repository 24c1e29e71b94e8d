"""The integer keys that stand for ids inside the file."""

import json
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select

# Any number of values in one parameter, as a table.
GIVEN = func.json_each(bindparam("given")).table_valued("value")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(values: Iterable[object]) -> str:
    return _encode([*values])


def assign(connection: Connection, table: Table, ids: Iterable[str]) -> list[int]:
    """The key of each id in `user_keys` or `item_keys`, new if it has none.

    The trigger `check_values` refuses an id like 7.0, as bound by mistake, unless it has a key.
    """
    ids = [*ids]
    new = select(GIVEN.c.value).where(_key_of_given(table) == 0)
    connection.execute(table.insert().from_select([table.c[1]], new), {"given": as_json(ids)})
    return look_up(connection, table, ids)


def look_up(connection: Connection, table: Table, ids: Iterable[str]) -> list[int]:
    """The key of each id, or 0 if it has none."""
    query = select(_key_of_given(table)).select_from(GIVEN)
    return [*connection.scalars(query, {"given": as_json(ids)})]


def _key_of_given(table: Table) -> ColumnElement[int]:
    key, id_, *_ = table.c
    return func.coalesce(
        select(key).where(id_ == GIVEN.c.value).correlate(GIVEN).scalar_subquery(), 0
    )
