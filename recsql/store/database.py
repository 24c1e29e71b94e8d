"""Opens the file, and hands out transactions whose failures come back in the user's terms."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, NullPool, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from recsql.errors import RecsqlError
from recsql.store import definitions, migrate

OLDEST_SQLITE = (3, 37)
PAGE_BYTES = 16384  # writes pairs an eighth faster than the usual 4,096


class Database:
    """One recsql file, opened and brought up to date on first use. Safe to share among threads."""

    def __init__(self, path: Path, timeout: float) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise RecsqlError(
                f"This Python has SQLite {sqlite3.sqlite_version}. Install one with 3.37 or later."
            )
        if str(path) == ":memory:":
            raise RecsqlError(
                "recsql needs a file. Give a path, in a temporary folder if you like."
            )
        self.path = path
        self._file = path.expanduser().resolve()
        self._timeout = timeout
        self._ready = False
        self._wrote = False
        self._opening = threading.Lock()
        self._read_only = self._file.exists() and not all(
            os.access(place, os.W_OK) for place in (self._file, self._file.parent)
        )
        # A read-only connection may not notice others' writes, so none is kept for later.
        pooling = {"poolclass": NullPool} if self._read_only else {"max_overflow": -1}
        self._engine = create_engine(
            "sqlite://", creator=self._connect, **{"poolclass": QueuePool, **pooling}
        )

    def exists(self) -> bool:
        return self._file.exists()

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one state of the database, whatever others write meanwhile."""
        self._prepare(create=False)
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, create: bool = False) -> Iterator[Connection]:
        """A transaction that takes the write lock before it reads, so that it misses no write."""
        if self._read_only:
            raise self._read_only_error()
        # A new file has nothing for others to read yet, and without the write-ahead log its first
        # import is written once, not twice.
        new = self._prepare(create)
        self._wrote = True
        try:
            with self._transaction("BEGIN IMMEDIATE") as connection:
                yield connection
        finally:
            if new:
                with suppress(RecsqlError):  # whoever opens the file next does it
                    self._use_write_ahead_log()

    def close(self) -> None:
        """Move the write-ahead log into the file, even if other programs keep it open."""
        if self._wrote:
            # A long reader or a full disk can prevent it; the log is then still safe beside it.
            with suppress(DBAPIError), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout = 2000")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            self._wrote = False
        self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        uri = self._file.as_uri()
        if self._read_only:
            # Without `immutable` SQLite would have to create its log files beside the database.
            in_use = self._file.with_name(f"{self._file.name}-wal").exists()
            uri += "?mode=ro" if in_use else "?immutable=1"
        # With no isolation level the driver begins and commits nothing by itself.
        connection = sqlite3.connect(
            uri, uri=True, timeout=self._timeout, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA secure_delete = ON")  # what is forgotten leaves no trace
        connection.execute(f"PRAGMA threads = {min(os.cpu_count() or 1, 4)}")  # for large sorts
        # Python notices Ctrl-C only while it runs Python, which a long statement never would.
        connection.set_progress_handler(lambda: 0, 1_000_000)
        return connection

    @contextmanager
    def _transaction(self, begin: str | None) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                if begin:
                    connection.exec_driver_sql(begin)
                yield connection
                connection.commit()
        except DBAPIError as error:
            raise self._told(error.orig) from error
        except sqlite3.Error as error:
            raise self._told(error) from error
        except UnicodeEncodeError as error:
            raise RecsqlError(f"{error.object!r} is not valid text. Give it as UTF-8.") from error

    def _prepare(self, create: bool) -> bool:
        """Make the file ready for use. Returns whether it was created just now."""
        with self._opening:
            if self._ready:
                return False
            revision, current = None, False
            if self.exists():
                with self._transaction("BEGIN") as connection:
                    revision = migrate.revision(connection, self.path)
                    current = revision == migrate.head() and definitions.are_current(connection)
            if revision is None and not create:
                raise RecsqlError(
                    f"There is no database at {self.path}. "
                    "Create one with `recsql import FILE`, or name another with --db."
                )
            if not self._read_only:
                if revision is not None:
                    self._use_write_ahead_log()  # a backup made by VACUUM INTO has it off
                if not current:
                    self._upgrade()
            elif revision != migrate.head():
                raise self._read_only_error()
            self._ready = True
            return revision is None

    def _upgrade(self) -> None:
        with self._transaction(None) as connection:
            connection.exec_driver_sql(f"PRAGMA page_size = {PAGE_BYTES}")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            # Read again: another process may have done it all while this one waited.
            if migrate.revision(connection, self.path) != migrate.head():
                definitions.drop(connection)
                migrate.upgrade(connection)
            definitions.create(connection)

    def _use_write_ahead_log(self) -> None:
        """Let readers go on during a write. SQLite does not always wait for this lock by itself."""
        deadline = time.monotonic() + self._timeout
        with self._transaction(None) as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
                    return
                except DBAPIError as error:
                    if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def _read_only_error(self) -> RecsqlError:
        return RecsqlError(
            f"{self.path} is read-only. Make it and its folder writable, or work on a copy."
        )

    def _told(self, error: BaseException | None) -> BaseException:
        match _code(error):
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return RecsqlError(
                    f"{self.path} is locked: another program has been writing to it for "
                    f"{self._timeout:g} s. Try again when it ends, or raise RECSQL_TIMEOUT."
                )
            case sqlite3.SQLITE_INTERRUPT:
                return KeyboardInterrupt()
            case sqlite3.SQLITE_READONLY:
                return self._read_only_error()
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                cause = "the disk is full or failing. Nothing was changed. Free some space"
            case sqlite3.SQLITE_NOTADB:
                cause = "it is not a recsql database. Name another file with --db"
            case sqlite3.SQLITE_CORRUPT:
                cause = "it is damaged. Restore a backup"
            case sqlite3.SQLITE_CANTOPEN:
                cause = "it cannot be opened. Check its folder, and your permissions on both"
            case _:
                cause = f"{error}. Nothing was changed"
        return RecsqlError(f"{self.path}: {cause}.")


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
