"""Checkpoints SQLite's write-ahead log (WAL), and detaches it from a replaced file."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recsql.store.base import failures

# One rating changes a page of pairs for each of its user's items. This holds some 25 such writes.
LARGEST_WAL = 32 << 20  # bytes


class Wal:
    """The WAL of the file that is at a path now. Only one thread may checkpoint at a time.

    Most versions of SQLite can corrupt a file if a checkpoint starts just as another connection
    commits (the "WAL-reset bug"). So automatic checkpoints are off, and here one connection holds
    the write lock while a second one checkpoints. Both stay open, which also keeps the file within
    reach after it has been renamed or replaced.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._wal, self._index = (Path(f"{file}{suffix}") for suffix in ("-wal", "-shm"))
        self._locker, self._copier = (
            sqlite3.connect(file, isolation_level=None, check_same_thread=False) for _ in range(2)
        )
        self._inodes = {file: inode(file)}

    def attach(self) -> None:
        """Open the WAL, once the file has one."""
        for connection in (self._locker, self._copier):
            connection.execute("PRAGMA schema_version").close()  # any read will do
        self._inodes |= {each: inode(each) for each in (self._wal, self._index)}

    def file_is_replaced(self) -> bool:
        """Whether the path now leads to another file, or to none."""
        return inode(self._file) != self._inodes[self._file]

    def is_large(self) -> bool:
        with suppress(FileNotFoundError):
            return self._wal.stat().st_size > LARGEST_WAL
        return False

    def checkpoint(self) -> bool:
        """Copy commits into the file, waiting for nobody. Returns whether all were copied."""
        self._locker.execute("PRAGMA busy_timeout = 0").close()
        try:
            self._locker.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            if failures.code_of(error) != sqlite3.SQLITE_BUSY:
                raise
            return False
        try:
            busy, frames, copied = self._copier.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        finally:
            self._locker.rollback()
        return not busy and copied == frames

    def empty(self, wait: float) -> bool:
        """Checkpoint and truncate it. Returns False if others prevent that for `wait` seconds."""
        self._copier.execute(f"PRAGMA busy_timeout = {1000 * wait:.0f}").close()
        # TRUNCATE takes the write lock itself, but carries on without it if it times out. So it
        # is tried only straight after the lock was free.
        if not any(self.checkpoint() for _ in attempts(wait)):
            return False
        return not self._copier.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def detach(self, wait: float) -> None:
        """Take the WAL away from the path, or SQLite would apply it to the file that is there now.

        Its commits go into the old file, which may only have been renamed. If they cannot, the WAL
        is kept under another name.
        """
        copied = False
        with suppress(sqlite3.Error):
            copied = any(self.checkpoint() for _ in attempts(wait))
        for each in (self._wal, self._index):
            # Another process may have done this, and made new ones for the new file.
            with suppress(FileNotFoundError):
                if inode(each) != self._inodes.get(each):
                    continue
                if each == self._wal and not copied:
                    each.replace(f"{each}.old")
                else:
                    each.unlink()

    def close(self) -> None:
        self._locker.close()
        self._copier.close()


def inode(file: Path) -> tuple[int, int] | None:
    """The device and inode, which tell a file from a later one of its name. None if missing."""
    try:
        facts = file.stat()
    except FileNotFoundError:
        return None
    return facts.st_dev, facts.st_ino


def attempts(seconds: float) -> Iterator[bool]:
    """Yields every 10 ms for so many seconds, for a retry loop. The last value is True."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield False
        time.sleep(0.01)
    yield True
