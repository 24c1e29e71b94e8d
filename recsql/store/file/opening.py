"""The steps that make a file ready for use. Each takes a transaction of its own."""

from contextlib import suppress

from recsql.errors import BusyError
from recsql.store.base import definitions
from recsql.store.file import migrate, statistics
from recsql.store.file.connections import Connections, run_when_free

PAGE_BYTES = 8192  # imports are slower with half of this, and single writes with twice


def version(connections: Connections) -> tuple[str | None, bool]:
    """The file's format (None for a new file), and whether its tables and views are current."""
    if not connections.file.exists():
        return None, False
    with connections.transaction("BEGIN") as connection:
        revision = migrate.revision(connection, connections.path)
        return revision, revision == migrate.head() and definitions.are_current(connection)


def upgrade(connections: Connections) -> None:
    """Create or update the tables, the views and the triggers."""
    with connections.transaction(None) as connection:
        connection.exec_driver_sql(f"PRAGMA page_size = {PAGE_BYTES}")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        # Read again: another process may have done it all while this one waited.
        if migrate.revision(connection, connections.path) != migrate.head():
            definitions.drop(connection)
            migrate.upgrade(connection)
        definitions.create(connection)


def use_wal(connections: Connections) -> None:
    """Let readers go on during a write. SQLite does not always wait for this lock by itself."""
    with connections.transaction(None) as connection:
        run_when_free(connection, "PRAGMA journal_mode = WAL", connections.timeout)


def delete_statistics(connections: Connections) -> None:
    """See `statistics.py`. It is skipped while another program writes, so that no reader waits."""
    with suppress(BusyError), connections.transaction(None) as connection:
        if not statistics.are_present(connection):
            return
        with connections.without_waiting(connection):
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        statistics.delete(connection)
    connections.close()  # the connection that deleted them still has them loaded
