"""Runs the queries that every request makes, and those of many rows, straight on the driver.

SQLAlchemy spends some 25 µs on a query, several times what SQLite does on a small one.
"""

import sqlite3
from functools import cache
from typing import Any, cast

from sqlalchemy import ClauseElement, Connection
from sqlalchemy.dialects import sqlite


def run(connection: Connection, query: ClauseElement | str, **parameters: object) -> sqlite3.Cursor:
    """Its rows are plain tuples. Build each query only once: it is the key of a cache."""
    text, constants = _compiled(query)
    return driver(connection).execute(text, constants | parameters)


def driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


@cache
def _compiled(query: ClauseElement | str) -> tuple[str, dict[str, Any]]:
    if isinstance(query, str):
        return query, {}
    made = query.compile(dialect=sqlite.dialect(paramstyle="named"))
    return str(made), made.params or {}
