"""Matrices: a row for each user and a column for each item, or the other way round."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from recsql.readers import names
from recsql.readers.bad_rows import BadRows
from recsql.readers.cells import (
    Floats,
    Ids,
    are_floats,
    number,
    numbers,
    rating_reader,
    text_problem,
)
from recsql.readers.collect import Growing, Part
from recsql.readers.header import Header, counts_up, first_full_row, read_header, take_header
from recsql.readers.options import ReadOptions
from recsql.readers.table import Row, Table, counted, is_empty, quoted

_PLACEHOLDERS = (99, 999, 9999, -1, -99, -999, -9999)
_TOTAL = re.compile("(grand )?totals?|sum|average|avg|mean", re.IGNORECASE)
_USUAL_GAPS = ("NA", "N/A", "NaN", "nan", "?", "-")


def read_wide(table: Table, options: ReadOptions, earlier: Sequence[Part]) -> Part:
    """Read a matrix. Rows with no ids are numbered, going on from the earlier parts."""
    row_role: names.Role = "item" if options.items_in_rows else "user"
    header = _read_header(table, options)
    if not header.sample:
        return Growing().part()
    columns = [index for index in header.kept(options) if not _is_unused(header, index)]
    sample = [cell for index in columns for cell in header.cells(index)]
    ratings = rating_reader(table, sample, (*options.missing, *_USUAL_GAPS), nan_is_gap=True)
    if not options.missing:
        _refuse_placeholder(header, columns[1:], ratings)
    notes = list(header.notes)
    if (
        not options.drop
        and getattr(options, row_role) is None
        and _is_count(header, columns, ratings)
    ):
        notes.append(f"{table.name}: left out {header.label(columns.pop(0))}, a count of ratings.")
    id_column = _id_column(header, columns, options, row_role, ratings)
    columns = [index for index in columns if index != id_column]
    if not columns:
        raise table.error("there are no columns of ratings. Is --delimiter needed?")
    column_ids = _column_ids(header, columns)

    bad, row_ids, growing = BadRows(header, options.skip_bad_rows), Ids(table, row_role), Growing()
    first_line, row_count = header.sample[0].line, 0
    for block in bad.full_blocks(header.width):
        values = np.column_stack([ratings.read(block.column(index)) for index in columns])
        if id_column is None:
            rows = np.array(block.lines, np.int32) - first_line
        else:
            rows = row_ids.read(block.column(id_column))
        faulty = (rows < 0) | np.isinf(values).any(axis=1)
        for position in np.flatnonzero(faulty).tolist():
            row = block.row(position)
            problems = (ratings.problem(row.cells[index]) for index in columns)
            bad.reject(row, next(filter(None, problems), f"the {row_role} id is empty or not text"))
        across, down = np.meshgrid(np.arange(len(columns), dtype=np.int32), rows)
        keep = np.isfinite(values) & ~faulty[:, None]
        growing.add(keep, down, across, values, np.full(values.shape, np.nan))
        row_count = max(row_count, int(rows.max()) + 1)

    part = growing.part()
    if id_column is None:
        first = 1 + sum(len(p.item_ids if options.items_in_rows else p.user_ids) for p in earlier)
        part.user_ids = [str(first + row) for row in range(row_count)]
        origin = f"numbered from {first}"
    else:
        part.user_ids, part.users = row_ids.finish(part.users)
        origin = f"from {header.label(id_column)}"
    part.item_ids = column_ids
    if len(part.users) and _TOTAL.fullmatch(last := part.user_ids[part.users[-1]]):
        raise table.error(f"the last row, {quoted(last)}, looks like a summary. Remove it.")
    if options.items_in_rows:
        part = Part(part.item_ids, part.user_ids, part.items, part.users, part.values, part.times)
    headed = counted(len(columns), "user" if options.items_in_rows else "item")
    headings = "from the header" if header.names else "numbered from 1"
    summary = (
        f"{table.name}: read {counted(len(part.values), 'rating')} in {counted(row_count, 'row')}; "
        f"{row_role}s {origin}, {headed} {headings}."
    )
    if not options.missing and np.count_nonzero(part.values == 0) > len(part.values) / 2:
        notes.append(f"{table.name}: most ratings are 0. If 0 means unrated, pass --missing 0.")
    part.notes, part.skipped = [summary, *notes, *bad.notes()], bad.count
    return part


def _read_header(table: Table, options: ReadOptions) -> Header:
    if table.names is not None:
        return read_header(table, options)
    rows = table.peek()
    start = first_full_row(rows) if table.may_have_titles else 0
    has_names = options.header
    if has_names is None:
        has_names = len(rows) > start + 1 and _has_header(table, rows[start:], options)
    return take_header(table, rows, start, has_names=has_names)


def _has_header(table: Table, rows: list[Row], options: ReadOptions) -> bool:
    gaps = {*options.missing, *_USUAL_GAPS}
    corner, *first = rows[0].cells
    while first and all(is_empty(cell) for row in rows for cell in row.cells[len(first) :][:1]):
        first.pop()  # a delimiter ends each line
    labels = [cell for cell in first if number(cell) is None and not is_empty(cell)]
    if names.is_known(corner) or any(str(cell).strip() not in gaps for cell in labels):
        return True
    values = numbers(first)
    if len(set(values)) < len(first) or not all(value.is_integer() for value in values):
        return False  # ids are whole and distinct
    starts = [row.cells[0] for row in rows[1:] if row.cells]
    if number(corner) is None and not is_empty(corner) and numbers(starts):
        return True
    if is_empty(corner) and not any(map(is_empty, starts)) and len(set(starts)) == len(starts):
        return True
    body = [
        number(cell) for row in rows[1:] for cell in row.cells[1:] if str(cell).strip() not in gaps
    ]
    top = max((value for value in body if value is not None), default=0)
    if counts_up(rows[0].cells) or counts_up(first) or max(values, default=0) > 2 * top:
        raise table.error(
            "this row could be ids or ratings. Pass --header or --no-header.", rows[0].line
        )
    return False


def _is_unused(header: Header, index: int) -> bool:
    """Whether a column is only the trace of a delimiter that ends each line."""
    return bool(header.names) and not header.name(index) and all(map(is_empty, header.cells(index)))


def _sample_values(header: Header, columns: list[int], ratings: Floats) -> list[float]:
    values = ratings.read([cell for index in columns for cell in header.cells(index)])
    return values[np.isfinite(values)].tolist()


def _refuse_placeholder(header: Header, columns: list[int], ratings: Floats) -> None:
    counts = Counter(_sample_values(header, columns, ratings))
    for value in _PLACEHOLDERS:
        others = [other for other in counts if other != value]
        is_far = bool(others) and abs(value) > 3 * max(map(abs, others))
        is_below_scale = value < 0 and len(others) > 2 and min(others) >= 0
        if counts[value] and (is_far or is_below_scale):
            raise header.table.error(
                f"{value} lies outside the other ratings. If it means unrated, pass "
                f'--missing {value}; if it is a rating, pass --missing "".'
            )


def _is_count(header: Header, columns: list[int], ratings: Floats) -> bool:
    """Whether the first column says how many ratings each row has."""
    rows = [row.cells for row in header.sample if len(row.cells) == header.width]
    if header.names or len(rows) < 2 or len(columns) < 2:
        return False
    counts = [np.isfinite(ratings.read([cells[i] for i in columns[1:]])).sum() for cells in rows]
    return counts == [number(cells[columns[0]]) for cells in rows]


def _id_column(
    header: Header, columns: list[int], options: ReadOptions, role: names.Role, ratings: Floats
) -> int | None:
    given = getattr(options, role)
    if given is not None:
        return None if str(given) == "0" else header.index(given, f"--{role}")
    if not columns:
        return None
    first = columns[0]
    if header.names:
        if len(columns) > 1 and not header.name(first) and names.fit(header.name(columns[1]), role):
            del columns[0]  # a data frame's index, before the ids
            return columns[0]
        if names.is_row_number(header.name(first)) or names.is_known(header.name(first)):
            return first
    cells = header.cells(first)
    values = ratings.read(cells)
    if np.isinf(values).sum() > len(values) / 2:
        return first
    if len(set(cells)) < len(cells) or not np.all(values == np.round(values)):
        return None
    top = max(_sample_values(header, columns[1:], ratings), default=0)
    if len(values) > 2 and (header.counts_rows(first) or values.max() > top):
        return first
    raise header.table.error(
        f"{header.label(first)} could be {role} ids or ratings. Pass --{role} {first + 1} if it is "
        f"ids, or --{role} 0 to number the rows."
    )


def _column_ids(header: Header, columns: list[int]) -> list[str]:
    if not header.names:
        return [str(position) for position in range(1, len(columns) + 1)]
    seen = set()
    for index in columns:
        name = header.name(index)
        problem = f"{quoted(name)} heads two columns" if name in seen else text_problem(name, "id")
        if _TOTAL.fullmatch(name) and index == columns[-1]:
            problem = f"{quoted(name)} looks like a summary"
        if problem:
            raise header.table.error(
                f"above column {index + 1}, {problem}. Fix the header or pass --drop {index + 1}."
            )
        seen.add(name)
    ids = [header.name(index) for index in columns]
    return [text.partition(".")[0] for text in ids] if are_floats(ids) else ids
