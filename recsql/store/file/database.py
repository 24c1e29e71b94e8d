"""Hands out transactions on the file, and decides when to open it, checkpoint it and let it go."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from recsql.core import deadline
from recsql.errors import InputError, NotFoundError, RecsqlError, ResourceError
from recsql.messages.remedies import call, option
from recsql.store.base import failures
from recsql.store.file import opening
from recsql.store.file.connections import Connections, run_when_free
from recsql.store.file.wal import Wal
from recsql.store.items.catalogue import TitleCache
from recsql.store.transaction import Store

OLDEST_SQLITE = (3, 37)
READER_WAIT = 2  # seconds that emptying the WAL waits for its readers; writers wait meanwhile
COMPACTING_WAIT = 3600  # seconds; so long because it completes an erasure that is committed


class Database:
    """One recsql file, opened and brought up to date on first use. Safe to share among threads."""

    _CONNECTIONS: ClassVar[type[Connections]] = Connections

    def __init__(self, path: Path, timeout: float) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise ResourceError(
                f"This Python has SQLite {sqlite3.sqlite_version}. Install one with 3.37 or later."
            )
        if str(path) == ":memory:":
            raise InputError("recsql needs a file. Give a path, in a temporary folder if you like.")
        self.path = path
        self._connections = self._CONNECTIONS(path, timeout, self._is_replaced)
        self._file = self._connections.file
        self._timeout = timeout
        self._wal: Wal | None = None  # set while the file is open
        self._generation = object()  # a new one for each opening, to key caches by
        self._wrote = False  # since the file was opened
        self._wal_holds_erased = False  # erased data may still be in the WAL
        self._replaced = False  # the file was moved, deleted or replaced while open
        self._open_lock = threading.Lock()
        self._write_lock = threading.Lock()  # this process's writes and checkpoints take turns
        self._titles = TitleCache()

    def is_made(self) -> bool:
        """Whether the file is there and has its tables."""
        return bool(self._wal) or self._version(create=True)[0] is not None

    def require_writable(self) -> None:
        """Raises if the file is read-only. A long job calls this before it starts."""

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """A transaction that sees one state of the database, whatever others write meanwhile."""
        wal, _ = self._prepare(create=False)
        with self._snapshot() as store:
            yield store
        if self._wal_holds_erased:
            with self._write_turn(0) as taken:
                if taken:
                    self._clear_erased(wal, wait=0)

    @contextmanager
    def writing(
        self, *, create: bool = False, few: bool = False, patience: float = 0, erasing: bool = False
    ) -> Iterator[Store]:
        """A transaction that takes the write lock before it reads, so that it misses no write.

        It waits `patience` seconds for the lock, if that is longer than usual. With `erasing`,
        the WAL is emptied afterwards, so that no deleted data stays there. With `few`, it uses
        settings that make a write of a few rows quicker.
        """
        self.require_writable()
        # A new file has nothing for others to read yet, and without a WAL its first import is
        # written once, not twice.
        wal, new = self._prepare(create)
        generation = self._generation
        opening.delete_statistics(self._connections)
        with self._write_turn(max(self._timeout, patience)) as taken:
            if not taken:
                raise failures.locked(self.path, self._timeout)
            self._wrote = True
            try:
                with self._connections.transaction(None, few) as connection:
                    run_when_free(connection, "BEGIN IMMEDIATE", patience)
                    yield Store(connection, self._titles, generation)
                    if wal.file_is_replaced():
                        raise failures.replaced(self.path)
            finally:
                if new:
                    with suppress(RecsqlError, sqlite3.Error):  # whoever opens it next does it
                        opening.use_wal(self._connections)
                        wal.attach()
            self._wal_holds_erased |= erasing
            self._clear_erased(wal, wait=READER_WAIT * erasing)
            if wal.is_large():
                _try_checkpoint(wal)

    def compact(self) -> None:
        """Rewrite the file, which gives free space back and leaves no trace of deleted rows."""
        wal, _ = self._prepare(create=False)
        with deadline.paused(), self._write_turn(COMPACTING_WAIT) as taken:
            if not taken or wal.file_is_replaced():
                raise failures.locked(self.path, COMPACTING_WAIT)
            with self._connections.transaction(None) as connection:
                run_when_free(connection, "VACUUM", COMPACTING_WAIT)
            self._wrote = self._wal_holds_erased = True
            self._clear_erased(wal, wait=READER_WAIT)

    def checkpoint(self) -> None:
        """Copy the WAL's commits into the file. Does nothing while anyone is writing."""
        with self._write_turn(0) as taken:
            if taken and self._wrote and self._wal:
                _try_checkpoint(self._wal)

    def close(self) -> None:
        """Move the WAL into the file, even if other programs keep it open."""
        with self._open_lock:
            self._release_if_replaced()
            with self._write_turn(READER_WAIT) as taken:
                try:
                    if taken and self._wrote and self._wal:
                        self._empty_wal(self._wal, READER_WAIT)
                finally:
                    self._replaced = False
                    self._release()

    @contextmanager
    def _snapshot(self) -> Iterator[Store]:
        generation = self._generation
        with self._connections.transaction("BEGIN") as connection:
            yield Store(connection, self._titles, generation)

    @contextmanager
    def _write_turn(self, wait: float) -> Iterator[bool]:
        """Holds this process's write lock, if it is free within `wait` seconds."""
        taken = self._write_lock.acquire(timeout=min(wait, threading.TIMEOUT_MAX))
        try:
            yield taken
        finally:
            if taken:
                self._write_lock.release()

    def _is_replaced(self) -> bool:
        wal = self._wal
        return wal is not None and wal.file_is_replaced()

    def _release_if_replaced(self) -> None:
        """Close a file that has been replaced, or later writes would go to it and be lost."""
        if self._wal and self._wal.file_is_replaced():
            with self._write_turn(READER_WAIT):  # a write that takes longer will not be committed
                self._wal.detach(READER_WAIT)
                self._release()
            self._replaced = True

    def _release(self) -> None:
        self._connections.close()
        if self._wal:
            self._wal.close()
        self._wal, self._wrote = None, False

    def _clear_erased(self, wal: Wal, wait: float) -> None:
        """Empty a WAL that holds erased data. If a reader prevents it, later transactions retry."""
        if self._wal_holds_erased and wal is self._wal:
            self._wal_holds_erased = False
            self._wal_holds_erased = not self._empty_wal(wal, wait)

    def _empty_wal(self, wal: Wal, wait: float) -> bool:
        """Returns False if another connection prevented it. No commit is lost either way."""
        try:
            with self._connections.translating_errors():
                return wal.empty(wait)
        except ResourceError as error:
            raise ResourceError(
                f"{self.path}: the disk is full or failing. What was saved is safe, but partly in "
                f"{self._file.name}-wal, so keep the two together. Free some space, then run "
                f"{call('check')}."
            ) from error

    def _prepare(self, create: bool) -> tuple[Wal, bool]:
        """Open the file now at the path. Returns its WAL, and whether it was created just now."""
        with self._open_lock:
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
            opening.use_wal(self._connections)  # a backup made by VACUUM INTO has it off
        if not current:
            self._wrote = True
            opening.upgrade(self._connections)
        opening.delete_statistics(self._connections)
        with self._connections.translating_errors():
            self._wal, self._generation = Wal(self._file), object()
            if revision is not None:
                self._wal.attach()
        return self._wal, revision is None

    def _version(self, create: bool) -> tuple[str | None, bool]:
        """The file's format, if it has one yet, and whether its tables and views are current."""
        revision, current = opening.version(self._connections)
        if revision is None and self._replaced:  # creating one could get in the way of a restore
            raise ResourceError(
                f"{self.path} was moved or deleted while in use. Put a recsql database there."
            )
        if revision is None and not create:
            raise NotFoundError(
                f"There is no database at {self.path}. Create one with "
                f"{call('import_ratings', ...)}, or name another with {option('path')}."
            )
        return revision, current


def _try_checkpoint(wal: Wal) -> None:
    with suppress(sqlite3.Error):  # nothing is lost, and `close` will tell the cause
        wal.checkpoint()
