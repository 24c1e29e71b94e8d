"""Reading a matrix: a row for each user and a column for each item, or the other way round."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from recsql.readers.collect import Part, part_of
from recsql.readers.layout.matrix import TOTAL, choose_matrix, read_matrix_header
from recsql.readers.messages import counted, quoted
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.scan import Scan
from recsql.readers.table import Table
from recsql.readers.values.ids import Ids
from recsql.remedies import option


def read_wide(table: Table, options: ReadOptions, earlier: Sequence[Part]) -> Part:
    """Rows with no ids are numbered, going on from the earlier parts."""
    row_role: Role = "item" if options.items_in_rows else "user"
    sample = read_matrix_header(table, options)
    if not sample.rows:
        return part_of([])
    id_column, columns, column_ids, ratings = choose_matrix(sample, options, row_role)
    scan, row_ids, row_count = Scan(sample, options.skip_bad_rows), Ids(table, row_role), 0
    readers = dict.fromkeys(columns, ratings) | ({id_column: row_ids} if id_column else {})

    def rated() -> Iterator[list[Any]]:
        nonlocal row_count
        for lines, values in scan.read(readers, sample.columns[-1]):
            rows = values[id_column] if id_column else lines - sample.rows[0].line
            row_count = (
                row_count + len(rows) if id_column else int(rows.max(initial=row_count - 1)) + 1
            )
            grid = np.column_stack([values[column] for column in columns])
            down, across = np.nonzero(np.isfinite(grid))
            yield [rows[down], across, grid[down, across], np.full(len(down), np.nan)]

    part = part_of(rated())
    part.item_ids, part.skipped = column_ids, scan.skipped
    if id_column:
        part.user_ids, origin = row_ids.texts(part.users), f"from {id_column}"
    else:
        first = 1 + sum(len(p.item_ids if options.items_in_rows else p.user_ids) for p in earlier)
        part.user_ids = [str(first + row) for row in range(row_count)]
        origin = f"numbered from {first}"
    if len(part.users) and TOTAL.fullmatch(last := part.user_ids[part.users[-1]]):
        raise table.error(f"the last row, {quoted(last)}, looks like a summary", "Remove it")
    if options.items_in_rows:
        part.user_ids, part.item_ids = part.item_ids, part.user_ids
        part.users, part.items = part.items, part.users

    headed = counted(len(columns), "user" if options.items_in_rows else "item")
    table.note(
        f"read {counted(len(part.values), 'rating')} in {counted(row_count, 'row')}; {row_role}s "
        f"{origin}, {headed} {'from the header' if sample.header else 'numbered from 1'}.",
        first=True,
    )
    if not options.missing and np.count_nonzero(part.values == 0) > len(part.values) / 2:
        table.note(f"most ratings are 0. If 0 means unrated, pass {option('missing', 0)}.")
    return part
