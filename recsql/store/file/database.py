"""Opens the file, and hands out transactions whose failures come back in the user's terms."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from recsql.core import deadline
from recsql.errors import BusyError, InputError, NotFoundError, RecsqlError, ResourceError
from recsql.messages.remedies import call, option
from recsql.store.base import definitions, failures, quick
from recsql.store.file import migrate, statistics
from recsql.store.file.wal import LARGEST_WAL, Wal, attempts
from recsql.store.items.catalogue import TitleCache
from recsql.store.transaction import Store

OLDEST_SQLITE = (3, 37)
PAGE_BYTES = 8192  # imports are slower with half of this, and single writes with twice
READER_WAIT = 2  # seconds that emptying the WAL waits for its readers; writers wait meanwhile
COMPACTING_WAIT = 3600  # seconds; it ends an erasure that is already committed, so it must run
_SETTINGS = (
    "secure_delete = ON",  # what is forgotten leaves no trace
    f"threads = {min(os.cpu_count() or 1, 4)}",  # for large sorts
    "synchronous = FULL",  # a commit is on disk when it returns; some builds default to less
    "wal_autocheckpoint = 0",  # see `Wal`
    f"journal_size_limit = {LARGEST_WAL}",  # so that a larger WAL is one that needs a checkpoint
)
# One rating changes a page of pairs for each of its user's items. These keep those pages, and
# their journal, in memory.
_FOR_FEW_ROWS = ("temp_store = MEMORY", "cache_size = -32768")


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
        self._wal: Wal | None = None  # set while the file is open
        self._generation = object()  # a new one for each opening, to key caches by
        self._wrote = self._wal_holds_erased = self._replaced = False
        self._opening = threading.Lock()
        self._write_lock = threading.Lock()  # this process's writes and checkpoints take turns
        self._titles = TitleCache()
        self._engine, self._engine_for_few = (
            create_engine("sqlite://", creator=partial(self._connect, *settings), **self._POOL)
            for settings in ((), _FOR_FEW_ROWS)
        )

    def is_made(self) -> bool:
        """Whether the file is there and has its tables."""
        return bool(self._wal) or self._version(create=True)[0] is not None

    def require_writable(self) -> None:
        """For a long job to call before it starts."""

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """A transaction that sees one state of the database, whatever others write meanwhile."""
        wal, _ = self._prepare(create=False)
        with self._snapshot() as store:
            yield store
        if self._wal_holds_erased:
            with self._turn(0) as taken:
                if taken:
                    self._clear_erased(wal, wait=0)

    @contextmanager
    def writing(
        self, *, create: bool = False, few: bool = False, patience: float = 0, erasing: bool = False
    ) -> Iterator[Store]:
        """A transaction that takes the write lock before it reads, so that it misses no write.

        It waits `patience` seconds for the lock, if that is longer than usual. What an `erasing`
        one deletes is cleared out of the WAL too. One of a `few` rows is quicker.
        """
        self.require_writable()
        # A new file has nothing for others to read yet, and without a WAL its first import is
        # written once, not twice.
        wal, new = self._prepare(create)
        generation = self._generation
        self._delete_statistics()
        with self._turn(max(self._timeout, patience)) as taken:
            if not taken:
                raise failures.locked(self.path, self._timeout)
            self._wrote = True
            try:
                with self._transaction(None, few) as connection:
                    _run_when_free(connection, "BEGIN IMMEDIATE", patience)
                    yield Store(connection, self._titles, generation)
                    if wal.file_is_replaced():
                        raise failures.replaced(self.path)
            finally:
                if new:
                    with suppress(RecsqlError, sqlite3.Error):  # whoever opens it next does it
                        self._use_wal()
                        wal.attach()
            self._wal_holds_erased |= erasing
            self._clear_erased(wal, wait=READER_WAIT * erasing)
            if wal.is_large():
                _try_checkpoint(wal)

    def compact(self) -> None:
        """Rewrite the file, which gives free space back and leaves no trace of deleted rows."""
        wal, _ = self._prepare(create=False)
        with deadline.paused(), self._turn(COMPACTING_WAIT) as taken:
            if not taken or wal.file_is_replaced():
                raise failures.locked(self.path, COMPACTING_WAIT)
            with self._transaction(None) as connection:
                _run_when_free(connection, "VACUUM", COMPACTING_WAIT)
            self._wrote = self._wal_holds_erased = True
            self._clear_erased(wal, wait=READER_WAIT)

    def checkpoint(self) -> None:
        """It waits for nobody, and does nothing while anyone writes."""
        with self._turn(0) as taken:
            if taken and self._wrote and self._wal:
                _try_checkpoint(self._wal)

    def close(self) -> None:
        """Move the WAL into the file, even if other programs keep it open."""
        with self._opening:
            self._release_if_replaced()
            with self._turn(READER_WAIT) as taken:
                try:
                    if taken and self._wrote and self._wal:
                        self._empty_wal(self._wal, READER_WAIT)
                finally:
                    self._replaced = False
                    self._release()

    @contextmanager
    def _snapshot(self) -> Iterator[Store]:
        generation = self._generation
        with self._transaction("BEGIN") as connection:
            yield Store(connection, self._titles, generation)

    @contextmanager
    def _turn(self, wait: float) -> Iterator[bool]:
        """Holds this process's write lock, if it is free within `wait` seconds."""
        taken = self._write_lock.acquire(timeout=min(wait, threading.TIMEOUT_MAX))
        try:
            yield taken
        finally:
            if taken:
                self._write_lock.release()

    def _release_if_replaced(self) -> None:
        """Open connections would go on using the old file, and whatever they wrote be lost."""
        if self._wal and self._wal.file_is_replaced():
            with self._turn(READER_WAIT):  # a write that takes longer will not be committed
                self._wal.detach(READER_WAIT)
                self._release()
            self._replaced = True

    def _release(self) -> None:
        self._disconnect()
        if self._wal:
            self._wal.close()
        self._wal, self._wrote = None, False

    def _disconnect(self) -> None:
        self._engine.dispose()
        self._engine_for_few.dispose()

    def _clear_erased(self, wal: Wal, wait: float) -> None:
        """A reader can prevent it, so each later transaction tries again."""
        if self._wal_holds_erased and wal is self._wal:
            self._wal_holds_erased = False
            self._wal_holds_erased = not self._empty_wal(wal, wait)

    def _empty_wal(self, wal: Wal, wait: float) -> bool:
        """Whether the WAL is now empty. If a reader kept it, it is still safe beside the file."""
        try:
            with self._explained():
                return wal.empty(wait)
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
        # Before its first read, which would pair a new file with the old one's WAL.
        if (wal := self._wal) and wal.file_is_replaced():
            connection.close()
            raise failures.replaced(self.path)
        for setting in (*_SETTINGS, *settings):
            connection.execute(f"PRAGMA {setting}")
        failures.watch_over(connection)
        return connection

    @contextmanager
    def _transaction(self, begin: str | None, few: bool = False) -> Iterator[Connection]:
        engine = self._engine_for_few if few else self._engine
        with self._explained(), engine.connect() as connection:
            if begin:
                connection.begin()
                quick.run(connection, begin)
            yield connection
            connection.commit()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            if failures.code_of(cause) == sqlite3.SQLITE_INTERRUPT:
                self._disconnect()  # after a signal, that connection watches no more
                raise failures.interruption() from None
            raise failures.told(cause, self.path, self._timeout) from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid text. Give it as UTF-8.") from error

    def _prepare(self, create: bool) -> tuple[Wal, bool]:
        """Open the file now at the path. Returns its WAL, and whether it was created just now."""
        with self._opening:
            self._release_if_replaced()
            if self._wal:
                return self._wal, False
            try:
                return self._open(create)
            except BaseException:
                self._release()  # by the next attempt there may be another file
                raise

    def _open(self, create: bool) -> tuple[Wal, bool]:
        revision, current = self._version(create)
        if revision is not None:
            self._use_wal()  # a backup made by VACUUM INTO has it off
        if not current:
            self._upgrade()
        self._delete_statistics()
        with self._explained():
            self._wal, self._generation = Wal(self._file), object()
            if revision is not None:
                self._wal.attach()
        return self._wal, revision is None

    def _version(self, create: bool) -> tuple[str | None, bool]:
        """The file's format, if it has one yet, and whether its tables and views are today's."""
        revision, current = None, False
        if self._file.exists():
            with self._transaction("BEGIN") as connection:
                revision = migrate.revision(connection, self.path)
                current = revision == migrate.head() and definitions.are_current(connection)
        if revision is None and self._replaced:  # an empty one would be in the way of the next
            raise ResourceError(
                f"{self.path} was moved or deleted while in use. Put a recsql database there."
            )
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

    def _use_wal(self) -> None:
        """Let readers go on during a write. SQLite does not always wait for this lock by itself."""
        with self._transaction(None) as connection:
            _run_when_free(connection, "PRAGMA journal_mode = WAL", self._timeout)


def _run_when_free(connection: Connection, statement: str, seconds: float) -> None:
    for last in attempts(seconds):
        try:
            connection.exec_driver_sql(statement).close()
            return
        except DBAPIError as error:
            if last or failures.code_of(error.orig) != sqlite3.SQLITE_BUSY:
                raise


def _try_checkpoint(wal: Wal) -> None:
    with suppress(sqlite3.Error):  # nothing is lost, and `close` will tell the cause
        wal.checkpoint()
