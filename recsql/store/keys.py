"""The integer keys that stand for ids inside the file."""

import json
from collections.abc import Iterable

from sqlalchemy import Connection, Table, bindparam, func, select

# Any number of values in one parameter, as a table.
GIVEN = func.json_each(bindparam("given")).table_valued("value")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(values: Iterable[object]) -> str:
    return _encode([*values])


def assign(connection: Connection, table: Table, ids: Iterable[str]) -> list[int]:
    """The key of each id in `user_keys` or `item_keys`, new if it has none.

    An id with a key is known to the triggers, which would take a new 7.0 for a driver's slip.
    """
    key, id_, *_ = table.c
    given = {"given": as_json(ids)}
    own_key = select(key).where(id_ == GIVEN.c.value).correlate(GIVEN).scalar_subquery()
    new = select(GIVEN.c.value).where(own_key.is_(None))
    connection.execute(table.insert().from_select([id_], new), given)
    return [*connection.scalars(select(own_key).select_from(GIVEN), given)]
