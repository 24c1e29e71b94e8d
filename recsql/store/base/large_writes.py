"""Two ways to make a large write cheaper, each for the length of a block."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Table


@contextmanager
def without_indexes(connection: Connection, table: Table) -> Iterator[None]:
    """Drop a table's indexes, and create them after a block that adds many rows.

    Sorting once is quicker than inserting into an index at random places.
    """
    run = connection.exec_driver_sql
    ours = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND name IN (?, ?, ?)"
    names = tuple(f"{table.name}_by_{order}" for order in ("item", "pair", "time"))
    indexes = run(ours, names).all()
    for name, _ in indexes:
        run(f"DROP INDEX {name}")
    yield
    for _, statement in indexes:
        run(statement)


@contextmanager
def without_wiping(connection: Connection) -> Iterator[None]:
    """Free pages without first zeroing them, for large deletions that hold nothing personal."""
    connection.exec_driver_sql("PRAGMA secure_delete = FAST")
    try:
        yield
    finally:
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
