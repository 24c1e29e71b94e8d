"""Turns what stops a SQLite statement into the exception that the caller should see."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from recsql.core import deadline
from recsql.errors import BusyError, DamagedError, InputError, RecsqlError, ResourceError
from recsql.messages.remedies import option

_raised_by_handlers: list[BaseException] = []


def code_of(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def watch_over(connection: sqlite3.Connection, steps: int = 1_000_000) -> None:
    """Install a progress handler that checks the deadline after every so many VM steps.

    That also lets Ctrl-C stop a statement: Python runs signal handlers only while in Python code.
    """

    def watch() -> Iterator[int]:
        # The driver discards what its callback raises. A function would meet the signal before its
        # first line, but a generator resumes inside the `try`. Its end aborts the statement.
        try:
            while True:
                yield deadline.is_past()
        except GeneratorExit:
            raise
        except BaseException as error:
            _raised_by_handlers.append(error)

    watcher = watch()
    next(watcher)
    connection.set_progress_handler(watcher.__next__, steps)


def interruption() -> BaseException:
    """What stopped a statement: the deadline, or whatever a signal handler raised."""
    if _raised_by_handlers:
        return _raised_by_handlers.pop()
    return deadline.overrun() if deadline.is_past() else KeyboardInterrupt()


def read_only(path: Path) -> ResourceError:
    return ResourceError(
        f"{path} is read-only. Make it and its folder writable, or work on a copy."
    )


def locked(path: Path, timeout: float) -> BusyError:
    return BusyError(
        f"{path} is locked: another program has been writing to it for {timeout:g} s. "
        f"Try again when it ends, or raise {option('timeout')}."
    )


def replaced(path: Path) -> BusyError:
    return BusyError(f"{path} was replaced during this call. Nothing was changed. Try again.")


def translated(error: BaseException | None, path: Path, timeout: float) -> RecsqlError:
    match code_of(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return locked(path, timeout)
        case sqlite3.SQLITE_READONLY:
            return read_only(path)
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return ResourceError(
                f"{path}: the disk is full or failing. Nothing was changed. Free some space."
            )
        case sqlite3.SQLITE_CANTOPEN:
            return ResourceError(
                f"{path}: it cannot be opened. Check its folder, and your permissions on both."
            )
        case sqlite3.SQLITE_NOTADB:
            return InputError(
                f"{path}: it is not a recsql database. Name another file with {option('path')}."
            )
        case sqlite3.SQLITE_CORRUPT:
            return DamagedError(f"{path}: it is damaged. Restore a backup.")
    return InputError(f"{path}: {error}. Nothing was changed.")
