"""Sources that are read by a query: SQLite files and database URLs."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.readers.formats import sqlite_files
from recsql.readers.formats.records import table_of_rows
from recsql.readers.messages import advice
from recsql.readers.table import Table

_EXAMPLE = "SELECT user_id, item_id, rating FROM ratings"
_COMMENT_OR_QUOTED = re.compile(
    r"""--[^\n]* | /\*.*?\*/ | '[^']*' | "[^"]*" | `[^`]*` | (?<!\w)(\$\w*\$).*?\1""", re.S | re.X
)
_ONE_QUERY = re.compile(r"[\s(]*(SELECT|WITH|VALUES|TABLE|FROM)\b[^;]*[;\s]*", re.I)
_HAVE_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb")
_POSTGRES_CHAR = 1042  # the OID of the type char(n)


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
    from sqlalchemy import event

    from recsql import urls

    url = urls.as_url(text)
    if query is None:
        remedy = advice(f"Say what to read, as in {option('query', _EXAMPLE)}")
        raise InputError(f"{name}: it is a database. {remedy}.")
    # A rollback is not enough: some databases commit a TRUNCATE or a DROP at once.
    if not _ONE_QUERY.fullmatch(_COMMENT_OR_QUOTED.sub(" ", query)):
        raise InputError(
            f"{name}: {option('query')} is not a single query, so it was not run. "
            "Give one SELECT statement."
        )

    explained = partial(urls.explained, url, name, f"Check it and {option('query')}.")
    padded: set[int] = set()

    def rows() -> Iterator[Sequence[object]]:
        with explained():
            yield from map(unpadded, result) if padded else result

    def note_padded_columns(_: object, cursor: Any, *__: object) -> None:
        """PostgreSQL sends char(n) with its padding, but drops that to compare it with text."""
        types = [column[1] for column in cursor.description or ()]
        padded.update(at for at, type_ in enumerate(types) if type_ == _POSTGRES_CHAR)

    def unpadded(row: Sequence[Any]) -> Sequence[object]:
        return [cell.rstrip(" ") if cell and at in padded else cell for at, cell in enumerate(row)]

    with explained():
        connection = stack.enter_context(urls.connect(url, **engine))
        if connection.dialect.name in _HAVE_READ_ONLY_TRANSACTIONS:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")  # a query can call a function
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        event.listen(connection, "after_cursor_execute", note_padded_columns)
        result = stack.enter_context(streaming.exec_driver_sql(query))
        return table_of_rows(name, result.keys(), rows())
