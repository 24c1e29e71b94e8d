"""Reads a file that this process may not write, though others may."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from sqlalchemy import Connection, NullPool

from recsql.errors import BusyError
from recsql.store.base import failures
from recsql.store.file.connections import Connections
from recsql.store.file.database import Database
from recsql.store.file.wal import inode
from recsql.store.transaction import Store


def open_database(path: Path, timeout: float) -> Database:
    file = path.expanduser().resolve()
    writable = not file.exists() or all(os.access(each, os.W_OK) for each in (file, file.parent))
    return (Database if writable else ReadOnlyDatabase)(path, timeout)


class ReadOnlyConnections(Connections):
    """SQLite's locks live in files beside the database, which exist only while it is in use.

    This process cannot create those files, or would create them with permissions that lock the
    owner out. So if they are missing it reads with no lock, and afterwards verifies that the
    database did not change meanwhile.
    """

    _POOL: ClassVar[dict[str, Any]] = {"poolclass": NullPool}  # each read looks for the locks anew

    def _uri(self) -> str:
        in_use = self.stamp("-wal") or self.stamp("-journal")
        return super()._uri() + ("?mode=ro" if in_use else "?immutable=1")

    @contextmanager
    def transaction(self, begin: str | None, few: bool = False) -> Iterator[Connection]:
        before, unlocked = self.stamp(""), True
        try:
            with super().transaction(begin, few) as connection:
                unlocked = connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal"
                yield connection
        finally:
            if unlocked and self.stamp("") != before:
                raise BusyError(
                    f"{self.path} changed while it was read, so the result may be wrong. Try "
                    "again, or make the file and its folder writable, which lets a reader lock it."
                )

    def stamp(self, suffix: str) -> tuple[int, int] | None:
        """The size and the time of the last change of the file, or of one beside it."""
        try:
            facts = self.file.with_name(self.file.name + suffix).stat()
        except FileNotFoundError:
            return None
        return facts.st_size, facts.st_mtime_ns


class ReadOnlyDatabase(Database):
    _CONNECTIONS = ReadOnlyConnections
    _connections: ReadOnlyConnections
    _current = False  # whether the file has the current format, views and triggers
    _copy: tuple[object, Database, TemporaryDirectory[str]] | None = None

    def require_writable(self) -> None:
        raise failures.read_only(self.path)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with self._open_lock:
            # A file that nobody has open can be overwritten, or its inode used again.
            generation = (
                inode(self._file),
                None if self._connections.stamp("-wal") else self._connections.stamp(""),
            )
            if generation != self._generation or not self._current:
                self._current, self._generation = self._version(create=False)[1], generation
            reading = self._snapshot() if self._current else self._upgraded_copy().reading()
        with reading as store:
            yield store

    def close(self) -> None:
        if self._copy:
            self._copy[1].close()
            self._copy = None

    def _upgraded_copy(self) -> Database:
        """A file of an older version is read through a private copy, renewed when it changes."""
        stamps = inode(self._file), self._connections.stamp(""), self._connections.stamp("-wal")
        if not self._copy or self._copy[0] != stamps:
            folder = TemporaryDirectory(prefix="recsql-")
            file = Path(folder.name, self._file.name)
            with self._connections.transaction(None) as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(file),))
            self._copy = stamps, Database(file, self._timeout), folder
        return self._copy[1]
