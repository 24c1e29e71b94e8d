"""Recognising a SQLite file without opening it.

Closing any descriptor of a file drops all of the process's POSIX locks on it, and a committed write
can then be lost. SQLite keeps track of its own descriptors, so only SQLite may open such a file.
"""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

SQLITE_START = b"SQLite format 3\0"
_PRINT_START = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read(16))"


def connect(path: Path, timeout: float = 5) -> sqlite3.Connection:
    """Read-only, but not `immutable`, with which SQLite stops keeping track."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", timeout, uri=True)


def is_sqlite(path: Path) -> bool:
    """Whether a file is a database, or the index of a database's log, which bears locks too."""
    if not os.access(path, os.R_OK) or not path.is_file() or is_empty_file(path):
        return False
    if path.name.endswith("-shm") and is_sqlite(Path(str(path).removesuffix("-shm"))):
        return True
    try:
        with closing(connect(path, timeout=0)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return False
        # SQLite cannot tell while a file is locked, and spreadsheets lock their CSV files too.
        child = [sys.executable, "-ISc", _PRINT_START, str(path)]
        return subprocess.run(child, capture_output=True).stdout == SQLITE_START
    return True


def is_empty_file(path: Path) -> bool:
    """A database in its first transaction has no bytes yet, or on some systems one."""
    return path.is_file() and path.stat().st_size <= 1
