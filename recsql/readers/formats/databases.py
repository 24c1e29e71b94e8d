"""Sources that are read by a query: SQLite files and database URLs."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from recsql.errors import InputError
from recsql.readers.formats import sqlite_files
from recsql.readers.formats.records import table_of_rows
from recsql.readers.messages import advice
from recsql.readers.table import Table
from recsql.remedies import option

_EXAMPLE = "SELECT user_id, item_id, rating FROM ratings"


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+]+://", text))


def read_url(text: str, query: str | None, stack: ExitStack) -> Table:
    """The rows of a query. Messages name the database without its credentials or parameters."""
    from recsql import urls

    scheme = text.partition(":")[0]
    if scheme in ("http", "https", "ftp", "s3", "gs"):
        raise InputError(f"{scheme} addresses are not fetched. Download the file, then name it.")
    url = urls.as_url(text)
    if url.get_backend_name() == "sqlite" and url.database:
        return read_sqlite(url.database, Path(url.database), query, stack)
    return _read_query(urls.name_of(url), query, stack, text)


def read_sqlite(name: str, database: Path | bytes, query: str | None, stack: ExitStack) -> Table:
    """The rows of a query on a SQLite file, or on the bytes of one that was piped or packed."""

    def connect() -> sqlite3.Connection:
        if isinstance(database, Path):
            return sqlite_files.connect(database)
        connection = sqlite3.connect(":memory:")
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        connection.deserialize(b"".join([database[:18], b"\1\1", memoryview(database)[20:]]))
        return connection

    return _read_query(name, query, stack, "sqlite://", creator=connect)


def _read_query(name: str, query: str | None, stack: ExitStack, text: str, **engine: Any) -> Table:
    from sqlalchemy import NullPool, create_engine

    from recsql import urls

    url = urls.as_url(text)
    if query is None:
        remedy = advice(f"Say what to read, as in {option('query', _EXAMPLE)}")
        raise InputError(f"{name}: it is a database. {remedy}.")

    explained = partial(urls.explained, url, name, f"Check it and {option('query')}.")

    def rows() -> Iterator[Sequence[object]]:
        with explained():
            yield from result

    with explained():
        # Nothing is committed: closing the connection rolls back.
        connection = stack.enter_context(create_engine(url, **engine, poolclass=NullPool).connect())
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        result = stack.enter_context(streaming.exec_driver_sql(query))
        return table_of_rows(name, result.keys(), rows())
