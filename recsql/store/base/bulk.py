"""Moves many rows between NumPy arrays and SQLite."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, TableClause

from recsql.errors import ResourceError
from recsql.resources import sql

VALUES = 2000  # bound in one statement; more gain nothing


def insert(connection: Connection, table: TableClause, **columns: Any) -> None:
    """Insert columns, each an array or one constant integer.

    Each statement inserts many rows, which is three times as fast as one row at a time.

    SQLite stores NaN as NULL.
    """
    arrays = {name: _narrowed(each) for name, each in columns.items() if not isinstance(each, int)}
    constants = {name: each for name, each in columns.items() if isinstance(each, int)}
    into = f"{table.name} ({', '.join(table.c[name].name for name in (*constants, *arrays))})"
    ordered = [*arrays.values()]
    lead, step = ordered[0], VALUES // len(arrays)

    def statement(rows: int, once: bool) -> str:
        row = f"({','.join('?' * (len(arrays) - once))})"
        # OR FAIL spares a statement journal; the caller rolls the whole transaction back.
        shared = "?, " * (len(constants) + once)
        return f"INSERT OR FAIL INTO {into} SELECT {shared}* FROM (VALUES {','.join([row] * rows)})"

    def parameters(start: int, rows: int, once: bool) -> list[Any]:
        shared, varying = [*constants.values(), *[lead.item(start)] * once], ordered[once:]
        values = shared + [None] * (rows * len(varying))
        for place, column in enumerate(varying, len(shared)):
            values[place :: len(varying)] = column[start : start + rows].tolist()
        return values

    def kind(start: int) -> tuple[int, bool]:
        # Binding a value costs a seventh of writing its row, so a first column that does not
        # change within a statement is bound once.
        run = lead[start : start + step]
        return len(run), bool(run[0] == run[-1] and (run == run[0]).all())

    with closing(connection.connection.cursor()) as cursor:
        for (rows, once), starts in groupby(range(0, len(lead), step), kind):
            each: Any = (parameters(start, rows, once) for start in starts)
            cursor.executemany(statement(rows, once), each)


def columns_of(cursor: Iterable[Any], kinds: str) -> Sequence[NDArray[Any]]:
    """The driver's rows as arrays. `kinds` has a letter each: i int32, q int64, d float64."""
    row = np.dtype([(f"c{place}", kind) for place, kind in enumerate(kinds)])
    rows = np.fromiter(cursor, row)
    return [np.ascontiguousarray(rows[name]) for name in row.names or ()]


def require_space(connection: Connection, size: int, remedy: str = "Free some.") -> None:
    """Refuse a write of about `size` bytes if the disk cannot take it and its copy in the WAL."""
    file, reusable, uses_wal = connection.exec_driver_sql(sql("queries/storage")).one()
    folder = Path(file).parent
    needed, free = uses_wal * size + max(size - reusable, 0), shutil.disk_usage(folder).free
    if needed > free:
        raise ResourceError(
            f"This needs about {needed / 1e6:,.0f} MB of disk, and {folder} has "
            f"{free / 1e6:,.0f} MB free. Nothing was changed. {remedy}"
        )


def _narrowed(column: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers as integers, which bind faster. A REAL column still reads them as reals."""
    if column.dtype.kind == "f" and np.abs(column).max(initial=0) < 2**53:
        whole = column.astype(np.int64)
        if (whole == column).all():
            return whole
    return column
