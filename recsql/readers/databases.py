"""Sources that are read by a query: SQLite files, database URLs and Parquet files."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from recsql.errors import RecsqlError
from recsql.readers.files import File
from recsql.readers.records import named_table
from recsql.readers.table import Table

_EXAMPLE = '--query "SELECT user_id, item_id, rating FROM ratings"'
_BATCH = 4096


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+]+://", text))


def read_url(text: str, query: str | None, stack: ExitStack) -> Table:
    """The rows of a query. Messages name the database without its credentials or parameters."""
    from sqlalchemy import exc, make_url

    scheme = text.partition(":")[0]
    if scheme in ("http", "https", "ftp", "s3", "gs"):
        raise RecsqlError(f"{scheme} addresses are not fetched. Download the file, then import it.")
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        url = None
    # An @ in a password would put the rest of it in the host's name, and so in messages.
    if url is None or "@" in f"{url.host}{url.database if url.host else ''}":
        raise RecsqlError(
            f"The {scheme} URL is not valid. Write it as {scheme}://user:password@host/database, "
            "with any @ in the password as %40."
        )
    if url.get_backend_name() == "sqlite" and url.database:
        return read_sqlite(File(url.database, Path(url.database)), query, stack)
    name = f"{url.drivername}://{url.host or ''}/{url.database or ''}"
    secrets = [
        url.password,
        *(value for values in url.normalized_query.values() for value in values),
    ]
    return _read_query(name, url, query, stack, [secret for secret in secrets if secret])


def read_sqlite(file: File, query: str | None, stack: ExitStack) -> Table:
    """The rows of a query on a SQLite file, which is opened read-only."""
    from sqlalchemy import URL

    location = file.path.resolve().as_uri()
    url = URL.create("sqlite", database=location, query={"mode": "ro", "uri": "true"})
    return _read_query(file.name, url, query, stack, [])


def _read_query(
    name: str, url: Any, query: str | None, stack: ExitStack, secrets: list[str]
) -> Table:
    from sqlalchemy import NullPool, create_engine, exc

    if query is None:
        raise RecsqlError(f"{name}: it is a database. Say what to read, as in {_EXAMPLE}.")

    def failure(error: Exception) -> RecsqlError:
        cause = str(getattr(error, "orig", error))
        for secret in secrets:
            cause = cause.replace(secret, "***")
        remedy = "Install its driver" if isinstance(error, ImportError) else "Check it and --query"
        return RecsqlError(f"{name}: {_first_line(cause)}. {remedy}.")

    def rows() -> Iterator[Sequence[object]]:
        try:
            yield from result
        except exc.SQLAlchemyError as error:
            raise failure(error) from None

    try:
        # Nothing is committed: closing the connection rolls back.
        connection = stack.enter_context(create_engine(url, poolclass=NullPool).connect())
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        result = stack.enter_context(streaming.exec_driver_sql(query))
        return named_table(name, result.keys(), rows())
    except (exc.SQLAlchemyError, ImportError) as error:
        raise failure(error) from None


def read_parquet(file: File, stack: ExitStack) -> Table:
    import duckdb

    def failure(error: Exception) -> RecsqlError:
        return RecsqlError(
            f"{file.name}: the Parquet file cannot be read ({_first_line(str(error))}). "
            "Write it again."
        )

    def rows() -> Iterator[Sequence[object]]:
        try:
            while batch := connection.fetchmany(_BATCH):
                yield from batch
        except duckdb.Error as error:
            raise failure(error) from None

    connection = stack.enter_context(duckdb.connect(config={"autoinstall_known_extensions": False}))
    try:
        # DuckDB takes a path for a pattern, and a folder called user=3 for a column.
        path = glob.escape(str(file.path.resolve()))
        scan = "read_parquet(?, hive_partitioning = false)"
        schema = connection.execute(f"DESCRIBE SELECT * FROM {scan}", [path]).fetchall()
        # Times with a zone would need pytz to reach Python.
        columns = [
            f"epoch(#{position})" if kind.startswith("TIMESTAMP") else f"#{position}"
            for position, (_, kind, *_) in enumerate(schema, 1)
        ]
        connection.execute(f"SELECT {', '.join(columns)} FROM {scan}", [path])
    except duckdb.Error as error:
        raise failure(error) from None
    return named_table(file.name, [name for name, *_ in schema], rows())


def _first_line(message: str) -> str:
    return message.strip().partition("\n")[0].rstrip(".")
