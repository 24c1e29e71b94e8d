"""Moves many rows between NumPy arrays and SQLite."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from recsql.errors import RecsqlError
from recsql.resources import sql

VALUES = 2000  # in a statement; more gain nothing


def insert(connection: Connection, into: str, *columns: NDArray[Any], row: str = "{}") -> None:
    """Insert the arrays as columns, many rows a statement, which is three times as fast as one.

    `into` is a table with its column list, and `row` puts constants around the arrays' values.
    SQLite stores NaN as NULL.
    """
    columns = tuple(map(_narrowed, columns))
    lead, step = columns[0], VALUES // len(columns)
    whole = len(lead) - len(lead) % step
    # Binding a value costs a seventh of writing its row, so a first column that does not change
    # within a statement is bound once.
    runs = lead[:whole].reshape(-1, step)
    constant = (runs == runs[:, :1]).all(axis=1).tolist()

    def parameters(start: int, once: bool) -> list[Any]:
        varying = columns[once:]
        values = [lead.item(start)] * (once + step * len(varying))
        for place, column in enumerate(varying, once):
            values[place :: len(varying)] = column[start : start + step].tolist()
        return values

    with closing(connection.connection.cursor()) as cursor:
        for once, starts in groupby(range(0, whole, step), lambda start: constant[start // step]):
            each: Any = (parameters(start, once) for start in starts)
            cursor.executemany(_statement(into, row, len(columns), step, once), each)
        rest = [*zip(*(column[whole:].tolist() for column in columns), strict=True)]
        cursor.executemany(_statement(into, row, len(columns), 1, False), rest)


def fetch(
    connection: Connection, query: str, kinds: str, parameters: Sequence[Any] = ()
) -> list[NDArray[Any]]:
    """A query's columns as arrays. `kinds` has a letter each: i int32, q int64, d float64."""
    row = np.dtype([(f"c{place}", kind) for place, kind in enumerate(kinds)])
    with connection.exec_driver_sql(query, tuple(parameters)) as result:
        assert result.cursor is not None
        rows = np.fromiter(result.cursor, row)  # type: ignore[call-overload]
    return [np.ascontiguousarray(rows[name]) for name in row.names or ()]


def require_space(connection: Connection, size: int, remedy: str) -> None:
    """Refuse a write of about `size` bytes that the disk cannot take, with its log."""
    file, reusable, logged = connection.exec_driver_sql(sql("queries/storage")).one()
    folder = Path(file).parent
    needed, free = logged * size + max(size - reusable, 0), shutil.disk_usage(folder).free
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


def _narrowed(column: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers as integers, which bind faster. A REAL column still reads them as reals."""
    if column.dtype.kind == "f" and np.abs(column).max(initial=0) < 2**53:
        whole = column.astype(np.int64)
        if (whole == column).all():
            return whole
    return column


@cache
def _statement(into: str, row: str, width: int, count: int, lead_once: bool) -> str:
    values = row.format(",".join(["?1" if lead_once else "?", *"?" * (width - 1)]))
    # OR FAIL spares a statement journal; the caller rolls the whole transaction back.
    return f"INSERT OR FAIL INTO {into} VALUES " + ",".join([f"({values})"] * count)
