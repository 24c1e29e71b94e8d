"""Opens the file, and hands out transactions whose failures come back in the user's terms."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from recsql.errors import BusyError, InputError, NotFoundError, RecsqlError, ResourceError
from recsql.remedies import call, option
from recsql.store import definitions, failures, migrate, quick, statistics
from recsql.store.catalogue import TitleCache
from recsql.store.transaction import Store

OLDEST_SQLITE = (3, 37)
PAGE_BYTES = 8192  # imports are slower with half of this, and single writes with twice
READER_WAIT = 2  # seconds; writers wait too while the log waits for its readers
# One rating changes a page of pairs for each of its user's items. These keep those pages, and
# their journal, in memory, and merge the log after some 25 such writes, not 6.
_FOR_FEW_ROWS = ("temp_store = MEMORY", "cache_size = -32768", "wal_autocheckpoint = 4000")


class Database:
    """One recsql file, opened and brought up to date on first use. Safe to share among threads."""

    _POOL: ClassVar[dict[str, Any]] = {"poolclass": QueuePool, "max_overflow": -1}

    def __init__(self, path: Path, timeout: float) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise ResourceError(
                f"This Python has SQLite {sqlite3.sqlite_version}. Install one with 3.37 or later."
            )
        if str(path) == ":memory:":
            raise InputError("recsql needs a file. Give a path, in a temporary folder if you like.")
        self.path = path
        self._file = path.expanduser().resolve()
        self._timeout = timeout
        self._ready = self._wrote = self._log_holds_erased = False
        self._opening = threading.Lock()
        self._titles = TitleCache()
        self._engine, self._engine_for_few = (
            create_engine("sqlite://", creator=partial(self._connect, *settings), **self._POOL)
            for settings in ((), _FOR_FEW_ROWS)
        )

    def is_made(self) -> bool:
        """Whether the file is there and has its tables."""
        return self._ready or self._version(create=True)[0] is not None

    def require_writable(self) -> None:
        """For a long job to call before it starts."""

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """A transaction that sees one state of the database, whatever others write meanwhile."""
        self._prepare(create=False)
        with self._transaction("BEGIN") as connection:
            yield Store(connection, self._titles)
        self._clear_log_of_erased(wait=0)

    @contextmanager
    def writing(
        self, *, create: bool = False, few: bool = False, patience: float = 0, erasing: bool = False
    ) -> Iterator[Store]:
        """A transaction that takes the write lock before it reads, so that it misses no write.

        It waits `patience` seconds for the lock, if that is longer than usual. What an `erasing`
        one deletes is cleared out of the write-ahead log too. One of a `few` rows is quicker.
        """
        self.require_writable()
        # A new file has nothing for others to read yet, and without the write-ahead log its first
        # import is written once, not twice.
        new = self._prepare(create)
        self._delete_statistics()
        self._wrote = True
        try:
            with self._transaction(None, few) as connection:
                _run_when_free(connection, "BEGIN IMMEDIATE", patience)
                yield Store(connection, self._titles)
        finally:
            if new:
                with suppress(RecsqlError):  # whoever opens the file next does it
                    self._use_write_ahead_log()
        self._log_holds_erased |= erasing
        self._clear_log_of_erased(wait=READER_WAIT * erasing)

    def checkpoint(self) -> None:
        """It waits for nobody. If it fails nothing is lost, and `close` tells why."""
        if self._wrote:
            with suppress(RecsqlError), self._transaction(None) as connection:
                quick.run(connection, "PRAGMA wal_checkpoint(PASSIVE)").close()

    def close(self) -> None:
        """Move the write-ahead log into the file, even if other programs keep it open."""
        try:
            if self._wrote:
                self._wrote = False
                self._merge_log(READER_WAIT)
        finally:
            self._disconnect()

    def _disconnect(self) -> None:
        self._engine.dispose()
        self._engine_for_few.dispose()

    def _clear_log_of_erased(self, wait: float) -> None:
        """A reader can prevent it, so each later transaction tries again."""
        if self._log_holds_erased:
            self._log_holds_erased = False
            self._log_holds_erased |= not self._merge_log(wait)

    def _merge_log(self, wait: float) -> bool:
        """Whether the log is now empty. If a reader kept it, it is still safe beside the file."""
        try:
            with self._transaction(None) as connection, self._waiting(connection, wait):
                connection.exec_driver_sql("PRAGMA schema_version").all()  # a read opens the log
                merge = partial(connection.exec_driver_sql, "PRAGMA wal_checkpoint(TRUNCATE)")
                # SQLite waits for readers and writers by itself, but not for another checkpoint.
                return any(not merge().scalar() for _ in _attempts(wait))
        except ResourceError as error:
            raise ResourceError(
                f"{self.path}: the disk is full or failing. What was saved is safe, but partly in "
                f"{self._file.name}-wal, so keep the two together. Free some space, then run "
                f"{call('check')}."
            ) from error

    @contextmanager
    def _waiting(self, connection: Connection, seconds: float) -> Iterator[None]:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * seconds:.0f}").all()
        try:
            yield
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * self._timeout:.0f}").all()

    def _uri(self) -> str:
        return self._file.as_uri()

    def _connect(self, *settings: str) -> sqlite3.Connection:
        # With no isolation level the driver begins and commits nothing by itself.
        connection = sqlite3.connect(
            self._uri(), self._timeout, uri=True, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA secure_delete = ON")  # what is forgotten leaves no trace
        connection.execute(f"PRAGMA threads = {min(os.cpu_count() or 1, 4)}")  # for large sorts
        for setting in settings:
            connection.execute(f"PRAGMA {setting}")
        failures.watch_over(connection)
        return connection

    @contextmanager
    def _transaction(self, begin: str | None, few: bool = False) -> Iterator[Connection]:
        try:
            with (self._engine_for_few if few else self._engine).connect() as connection:
                if begin:
                    connection.begin()
                    quick.run(connection, begin)
                yield connection
                connection.commit()
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            if failures.code_of(cause) == sqlite3.SQLITE_INTERRUPT:
                self._disconnect()  # after a signal, that connection watches no more
                raise failures.interruption() from None
            raise failures.told(cause, self.path, self._timeout) from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid text. Give it as UTF-8.") from error

    def _prepare(self, create: bool) -> bool:
        """Make the file ready for use. Returns whether it was created just now."""
        with self._opening:
            if self._ready:
                return False
            revision, current = self._version(create)
            if revision is not None:
                self._use_write_ahead_log()  # a backup made by VACUUM INTO has it off
            if not current:
                self._upgrade()
            self._delete_statistics()
            self._ready = True
            return revision is None

    def _version(self, create: bool) -> tuple[str | None, bool]:
        """The file's format, if it has one yet, and whether its tables and views are today's."""
        revision, current = None, False
        if self._file.exists():
            with self._transaction("BEGIN") as connection:
                revision = migrate.revision(connection, self.path)
                current = revision == migrate.head() and definitions.are_current(connection)
        if revision is None and not create:
            raise NotFoundError(
                f"There is no database at {self.path}. Create one with "
                f"{call('import_ratings', ...)}, or name another with {option('path')}."
            )
        return revision, current

    def _upgrade(self) -> None:
        self._wrote = True
        with self._transaction(None) as connection:
            connection.exec_driver_sql(f"PRAGMA page_size = {PAGE_BYTES}")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            # Read again: another process may have done it all while this one waited.
            if migrate.revision(connection, self.path) != migrate.head():
                definitions.drop(connection)
                migrate.upgrade(connection)
            definitions.create(connection)

    def _delete_statistics(self) -> None:
        """Unless another program is writing: a reader must not wait for this."""
        with suppress(BusyError), self._transaction(None) as connection:
            if not statistics.are_present(connection):
                return
            with self._waiting(connection, 0):
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            statistics.delete(connection)
        self._disconnect()  # that connection would go on using them

    def _use_write_ahead_log(self) -> None:
        """Let readers go on during a write. SQLite does not always wait for this lock by itself."""
        with self._transaction(None) as connection:
            _run_when_free(connection, "PRAGMA journal_mode = WAL", self._timeout)


def _run_when_free(connection: Connection, statement: str, seconds: float) -> None:
    for last in _attempts(seconds):
        try:
            connection.exec_driver_sql(statement).close()
            return
        except DBAPIError as error:
            if last or failures.code_of(error.orig) != sqlite3.SQLITE_BUSY:
                raise


def _attempts(seconds: float) -> Iterator[bool]:
    """Paces attempts for so long, and tells each whether it is the last."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield False
        time.sleep(0.01)
    yield True
