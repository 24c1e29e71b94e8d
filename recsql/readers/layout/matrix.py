"""The layout of a matrix: its header, its column of ids, and its columns of ratings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recsql.messages.remedies import option
from recsql.readers import names
from recsql.readers.layout.columns import all_cells, find_column, kept_columns
from recsql.readers.options import ReadOptions
from recsql.readers.table import Column, Row, Table, filled, is_empty
from recsql.readers.values.ids import are_whole_numbers, text_problem, without_float_suffix
from recsql.readers.values.numbers import counts_up, is_number, number, numbers, rating_reader
from recsql.readers.values.reader import Reader

TOTAL = re.compile("(grand )?totals?|sum|average|avg|mean", re.IGNORECASE)
_PLACEHOLDERS = (99, 999, 9999, -1, -99, -999, -9999)
_USUAL_GAPS = ("NA", "N/A", "NaN", "nan", "?", "-")


class Matrix(NamedTuple):
    row_ids: Column | None
    columns: list[Column]
    column_ids: list[str]
    ratings: Reader


def choose_matrix(table: Table, options: ReadOptions, row_role: names.Role) -> Matrix:
    given = getattr(options, row_role)
    # A delimiter that ends each line leaves a column with no name and no cells.
    columns = [
        c for c in kept_columns(table, options) if not table.names or c.name or filled(c.cells)
    ]
    gaps = (*options.missing, *_USUAL_GAPS)
    ratings = rating_reader(table, all_cells(columns), gaps, nan_is_gap=True)
    if not options.missing:
        _refuse_placeholder(table, _values(columns[1:], ratings))
    if not options.drop and given is None and _starts_with_count(table, columns, ratings):
        table.note(f"left out {columns.pop(0)}, a count of ratings.")
    if given is not None:
        row_ids = None if str(given) == "0" else find_column(table, given, row_role)
    elif len(columns) > 1 and not columns[0].name and names.fit(columns[1].name, row_role):
        _, row_ids, *columns = columns  # a data frame's index, before the ids
    else:
        has_ids = columns and _starts_with_ids(table, columns, row_role, ratings)
        row_ids = columns[0] if has_ids else None
    columns = [column for column in columns if column is not row_ids]
    if not columns:
        remedy = f"If the columns were not told apart, pass {option('delimiter')}"
        raise table.doubt("there are no columns of ratings", remedy)
    return Matrix(row_ids, columns, _column_ids(table, columns), ratings)


def has_matrix_header(table: Table, rows: list[Row], options: ReadOptions) -> bool:
    gaps = {*options.missing, *_USUAL_GAPS}
    corner, *top = rows[0].cells
    while top and not any(filled(row.cells[len(top) :][:1]) for row in rows):
        top.pop()  # a delimiter ends each line
    words = {str(cell).strip() for cell in filled(top) if not is_number(cell)}
    if names.is_known(corner) or words - gaps:
        return True
    values = numbers(top)
    if len(set(values)) < len(top) or not all(value.is_integer() for value in values):
        return False  # ids are whole and distinct
    starts = [row.cells[0] for row in rows[1:]]
    if not is_number(corner) and not is_empty(corner) and numbers(starts):
        return True
    if is_empty(corner) and len(set(filled(starts))) == len(starts):
        return True
    body = (cell for row in rows[1:] for cell in row.cells[1:] if str(cell).strip() not in gaps)
    highest = max(numbers(filter(is_number, body)), default=0)
    if counts_up(rows[0].cells) or counts_up(top) or max(values, default=0) > 2 * highest:
        remedy = f"Pass {option('header', True)} or {option('header', False)}"
        raise table.doubt("this row could be ids or ratings", remedy, rows[0].line)
    return False


def _values(columns: Sequence[Column], ratings: Reader) -> set[float]:
    values = ratings.read(all_cells(columns))
    return set(values[np.isfinite(values)].tolist())


def _refuse_placeholder(table: Table, values: set[float]) -> None:
    for value in filter(values.__contains__, _PLACEHOLDERS):
        others = values - {value}
        is_far = bool(others) and abs(value) > 3 * max(map(abs, others))
        is_below_scale = value < 0 and len(others) > 2 and min(others) >= 0
        if is_far or is_below_scale:
            raise table.doubt(
                f"{value} lies outside the other ratings",
                f"If it means unrated, pass {option('missing', value)}; if it is a rating, pass "
                f"{option('missing', '')}",
            )


def _starts_with_count(table: Table, columns: list[Column], ratings: Reader) -> bool:
    """Whether the first column says how many ratings each row has."""
    if table.names or len(columns) < 2:
        return False
    rows = [row.cells for row in table.peek() if len(row.cells) == len(table.columns)]
    rated = (np.isfinite(ratings.read([cells[c.index] for c in columns[1:]])) for cells in rows)
    counts = [number(cells[columns[0].index]) for cells in rows]
    return len(rows) > 1 and list(map(np.sum, rated)) == counts


def _starts_with_ids(table: Table, columns: list[Column], role: str, ratings: Reader) -> bool:
    column, values = columns[0], ratings.read(columns[0].cells)
    is_named = table.names and (names.is_row_number(column.name) or names.is_known(column.name))
    if is_named or np.isinf(values).sum() > len(values) / 2:
        return True
    if not column.is_unique or not np.all(values == np.round(values)):
        return False
    highest = max(_values(columns[1:], ratings), default=0)
    if len(values) > 2 and (counts_up(column.cells) or values.max() > highest):
        return True
    raise table.doubt(
        f"{column} could be {role} ids or ratings",
        f"Pass {option(role, column.number)} if it is ids, or {option(role, 0)} to number the rows",
    )


def _column_ids(table: Table, columns: list[Column]) -> list[str]:
    if not table.names:
        return [str(position) for position in range(1, len(columns) + 1)]
    seen = set()
    for column in columns:
        problem = "heads two columns" if column.name in seen else text_problem(column.name)
        if TOTAL.fullmatch(column.name) and column is columns[-1]:
            problem = "looks like a summary"
        if problem:
            remedy = f"Fix the header or pass {option('drop', column.number)}"
            raise table.doubt(f"the id above column {column.number} {problem}", remedy)
        seen.add(column.name)
    ids = [column.name for column in columns]
    shortened = list(map(without_float_suffix, ids))
    return shortened if are_whole_numbers(ids) and len(set(shortened)) == len(ids) else ids
