"""Looks into the file without changing it."""

import sqlite3
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from recsql.errors import RecsqlError
from recsql.resources import sql
from recsql.rows import Status, Table

# These take a name, not a value to set.
LOOKING_PRAGMAS = ("table_", "index_", "foreign_key_list", "integrity_check", "quick_check")


def status(connection: Connection, path: Path) -> Status:
    ratings, users, items, _ = connection.exec_driver_sql(sql("queries/size")).one()
    size, *rest = connection.exec_driver_sql(sql("queries/status")).one()
    return Status(str(path), size, ratings, users, items, *rest)


def query(connection: Connection, statement: str, parameters: tuple[object, ...]) -> Table:
    """Run a statement of the user's, which can change neither this file nor any other."""
    driver = connection.connection.driver_connection
    assert driver is not None
    connection.exec_driver_sql("PRAGMA query_only = ON")
    driver.set_authorizer(_authorize)
    try:
        result = connection.exec_driver_sql(statement, parameters)
        if not result.returns_rows:
            return Table([], [])
        return Table([*result.keys()], [tuple(row) for row in result])
    except DBAPIError as error:
        code = getattr(error.orig, "sqlite_errorcode", None)
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH):
            raise RecsqlError(
                "`recsql sql` only reads. To write, use `recsql rate` or any SQLite client."
            ) from error
        if code in (sqlite3.SQLITE_ERROR, None):
            raise RecsqlError(
                f"SQL error: {str(error.orig).rstrip('.')}. Check the query."
            ) from error
        raise
    finally:
        driver.set_authorizer(None)
        connection.exec_driver_sql("PRAGMA query_only = OFF")


def _authorize(action: int, name: str | None, value: str | None, *_: str | None) -> int:
    """Deny what `query_only` lets through: other files, settings, and ending the transaction."""
    if action == sqlite3.SQLITE_PRAGMA:
        allowed = value is None or (name or "").lower().startswith(LOOKING_PRAGMAS)
    else:
        allowed = action not in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_TRANSACTION)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
