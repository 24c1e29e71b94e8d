"""Pooled connections to the file, whose SQLite errors are raised as recsql's own."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from recsql.errors import InputError
from recsql.store.base import failures, quick
from recsql.store.file.wal import LARGEST_WAL, attempts

_SETTINGS = (
    "secure_delete = ON",  # deleted data is overwritten with zeros
    f"threads = {min(os.cpu_count() or 1, 4)}",  # for large sorts
    "synchronous = FULL",  # a commit is on disk when it returns; some builds default to less
    "wal_autocheckpoint = 0",  # see `Wal`
    f"journal_size_limit = {LARGEST_WAL}",  # so that a larger WAL is one that needs a checkpoint
)
# One rating changes a page of `pairs` for each of its user's items. These keep those pages, and
# their journal, in memory.
_FOR_FEW_ROWS = ("temp_store = MEMORY", "cache_size = -32768")


class Connections:
    _POOL: ClassVar[dict[str, Any]] = {"poolclass": QueuePool, "max_overflow": -1}

    def __init__(self, path: Path, timeout: float, is_replaced: Callable[[], bool]) -> None:
        """`is_replaced` tells whether another file has taken the place of the one in use."""
        self.path = path  # as the user gave it, for messages
        self.file = path.expanduser().resolve()
        self.timeout = timeout
        self._is_replaced = is_replaced
        self._engine, self._engine_for_few = (
            create_engine("sqlite://", creator=partial(self._connect, *settings), **self._POOL)
            for settings in ((), _FOR_FEW_ROWS)
        )

    @contextmanager
    def transaction(self, begin: str | None, few: bool = False) -> Iterator[Connection]:
        """A connection that commits after the block. With no `begin`, the block may run its own.

        `few` chooses the settings that suit a write of a few rows.
        """
        engine = self._engine_for_few if few else self._engine
        with self.translating_errors(), engine.connect() as connection:
            if begin:
                connection.begin()
                quick.run(connection, begin)
            yield connection
            connection.commit()

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            if failures.code_of(cause) == sqlite3.SQLITE_INTERRUPT:
                self.close()  # a signal ends that connection's progress handler for good
                raise failures.interruption() from None
            raise failures.translated(cause, self.path, self.timeout) from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid text. Give it as UTF-8.") from error

    @contextmanager
    def without_waiting(self, connection: Connection) -> Iterator[None]:
        """Within the block, a statement that meets a lock fails at once."""
        connection.exec_driver_sql("PRAGMA busy_timeout = 0").all()
        try:
            yield
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * self.timeout:.0f}").all()

    def close(self) -> None:
        """Close the idle connections. The next transaction opens a new one."""
        self._engine.dispose()
        self._engine_for_few.dispose()

    def _uri(self) -> str:
        return self.file.as_uri()

    def _connect(self, *settings: str) -> sqlite3.Connection:
        # With no isolation level the driver begins and commits nothing by itself.
        connection = sqlite3.connect(
            self._uri(), self.timeout, uri=True, isolation_level=None, check_same_thread=False
        )
        # Tested before the first read, which would apply the old file's WAL to the new file.
        if self._is_replaced():
            connection.close()
            raise failures.replaced(self.path)
        for setting in (*_SETTINGS, *settings):
            connection.execute(f"PRAGMA {setting}")
        failures.watch_over(connection)
        return connection


def run_when_free(connection: Connection, statement: str, seconds: float) -> None:
    """Retry a statement for so many seconds while the database is locked."""
    for last in attempts(seconds):
        try:
            connection.exec_driver_sql(statement).close()
            return
        except DBAPIError as error:
            if last or failures.code_of(error.orig) != sqlite3.SQLITE_BUSY:
                raise
