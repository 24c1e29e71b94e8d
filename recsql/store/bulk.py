"""Moves many rows between NumPy arrays and SQLite."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from recsql.errors import RecsqlError

VALUES = 6000  # in a statement; beyond a few thousand, more gain nothing


def insert(connection: Connection, into: str, *columns: NDArray[Any], select: str = "*") -> None:
    """Insert the arrays as columns, many rows a statement, which is three times as fast as one.

    `into` is a table with its column list. `select` may compute its values from the arrays, which
    it knows as column1, column2 and so on. SQLite stores NaN as NULL.
    """
    width, step = len(columns), VALUES // len(columns)
    for start in range(0, len(columns[0]), step):
        count = min(step, len(columns[0]) - start)
        values: list[Any] = [None] * (count * width)
        for place, column in enumerate(columns):
            values[place::width] = column[start : start + count].tolist()
        if count == step:
            connection.exec_driver_sql(_statement(into, select, width, step), tuple(values))
        else:  # a statement of a new length would take longer to compile than these rows to write
            rows = [tuple(values[at : at + width]) for at in range(0, len(values), width)]
            connection.exec_driver_sql(_statement(into, select, width, 1), rows)


def insert_blocks(
    connection: Connection, into: str, blocks: Iterator[Sequence[NDArray[Any]]], select: str = "*"
) -> None:
    """Insert blocks of columns, carrying each one's last few rows over to the next."""
    rest: list[NDArray[Any]] = []
    for block in blocks:
        columns = [np.concatenate(two) for two in zip(rest, block, strict=True)] if rest else block
        whole = len(columns[0]) - len(columns[0]) % (VALUES // len(columns))
        insert(connection, into, *(column[:whole] for column in columns), select=select)
        rest = [column[whole:] for column in columns]
    if rest:
        insert(connection, into, *rest, select=select)


def fetch(
    connection: Connection, query: str, kinds: str, parameters: Sequence[Any] = ()
) -> list[NDArray[Any]]:
    """A query's columns as arrays. `kinds` has a letter each: i for int32, d for float64."""
    row = np.dtype([(f"c{place}", kind) for place, kind in enumerate(kinds)])
    with connection.exec_driver_sql(query, tuple(parameters)) as result:
        assert result.cursor is not None
        rows = np.fromiter(result.cursor, row)  # type: ignore[call-overload]
    return [np.ascontiguousarray(rows[name]) for name in row.names or ()]


def require_space(connection: Connection, size: int, remedy: str) -> None:
    """Refuse a write of about `size` bytes that the disk cannot take, with its log."""
    folder = Path(connection.exec_driver_sql("PRAGMA database_list").first()[2]).parent  # type: ignore[index]
    page = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
    reusable = page * connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
    needed, free = size + max(size - reusable, 0), shutil.disk_usage(folder).free
    if needed > free:
        raise RecsqlError(
            f"This needs about {needed / 1e6:,.0f} MB of disk, and {folder} has "
            f"{free / 1e6:,.0f} MB free. Nothing was changed. {remedy}"
        )


@contextmanager
def without_wiping(connection: Connection) -> Iterator[None]:
    """Free pages without first zeroing them, for large deletions that hold nothing personal."""
    connection.exec_driver_sql("PRAGMA secure_delete = FAST")
    try:
        yield
    finally:
        connection.exec_driver_sql("PRAGMA secure_delete = ON")


@cache
def _statement(into: str, select: str, width: int, count: int) -> str:
    values = "VALUES " + ",".join([f"({','.join('?' * width)})"] * count)
    # OR FAIL spares a statement journal; the caller rolls the whole transaction back.
    source = values if select == "*" else f"SELECT {select} FROM ({values})"
    return f"INSERT OR FAIL INTO {into} {source}"
