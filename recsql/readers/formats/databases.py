"""Sources that are read by a query: SQLite files and database URLs."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from recsql.errors import BusyError, InputError, ResourceError
from recsql.readers.formats import sqlite_files
from recsql.readers.formats.records import table_of_rows
from recsql.readers.messages import advice, first_line
from recsql.readers.table import Table
from recsql.remedies import option

_EXAMPLE = "SELECT user_id, item_id, rating FROM ratings"


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+]+://", text))


def read_url(text: str, query: str | None, stack: ExitStack) -> Table:
    """The rows of a query. Messages name the database without its credentials or parameters."""
    from sqlalchemy import exc, make_url

    scheme = text.partition(":")[0]
    if scheme in ("http", "https", "ftp", "s3", "gs"):
        raise InputError(f"{scheme} addresses are not fetched. Download the file, then name it.")
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = None
    # An @ in a password would put the rest of it in the host's name, and so in messages.
    if url is None or "@" in f"{url.host}{url.database if url.host else ''}":
        raise InputError(
            f"The {scheme} URL is not valid. Write it as {scheme}://user:password@host/database, "
            "with any @ in the password as %40."
        )
    if url.get_backend_name() == "sqlite" and url.database:
        return read_sqlite(url.database, Path(url.database), query, stack)
    name = f"{url.drivername}://{url.host or ''}/{url.database or ''}"
    secrets = [url.password, *(v for values in url.normalized_query.values() for v in values)]
    return _read_query(name, query, stack, list(filter(None, secrets)), url=url)


def read_sqlite(name: str, database: Path | bytes, query: str | None, stack: ExitStack) -> Table:
    """The rows of a query on a SQLite file, or on the bytes of one that was piped or packed."""

    def connect() -> sqlite3.Connection:
        if isinstance(database, Path):
            return sqlite_files.connect(database)
        connection = sqlite3.connect(":memory:")
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        connection.deserialize(b"".join([database[:18], b"\1\1", memoryview(database)[20:]]))
        return connection

    return _read_query(name, query, stack, [], url="sqlite://", creator=connect)


def _read_query(
    name: str, query: str | None, stack: ExitStack, secrets: list[str], **engine: Any
) -> Table:
    from sqlalchemy import NullPool, create_engine

    if query is None:
        remedy = advice(f"Say what to read, as in {option('query', _EXAMPLE)}")
        raise InputError(f"{name}: it is a database. {remedy}.")

    def rows() -> Iterator[Sequence[object]]:
        with _explained(name, secrets):
            yield from result

    with _explained(name, secrets):
        # Nothing is committed: closing the connection rolls back.
        connection = stack.enter_context(create_engine(**engine, poolclass=NullPool).connect())
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        result = stack.enter_context(streaming.exec_driver_sql(query))
        return table_of_rows(name, result.keys(), rows())


@contextmanager
def _explained(name: str, secrets: list[str]) -> Iterator[None]:
    from sqlalchemy import exc

    try:
        yield
    except (exc.SQLAlchemyError, ImportError) as error:
        cause = str(getattr(error, "orig", error))
        for secret in secrets:
            cause = cause.replace(secret, "***")
        told = f"{name}: {first_line(cause)}."
        if isinstance(error, ImportError | exc.NoSuchModuleError):
            raise ResourceError(f"{told} Install its driver.") from None
        if cause == "database is locked":
            raise BusyError(f"{told} Try again when its writer is done.") from None
        raise InputError(f"{told} Check it and {option('query')}.") from None
