"""Reading a matrix: a row for each user and a column for each item, or the other way round."""

from collections.abc import Iterator, Sequence

import numpy as np

from recsql.readers.collect import Part, part_of
from recsql.readers.layout.matrix import TOTAL, choose_matrix
from recsql.readers.messages import counted, quoted
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.scan import Scan
from recsql.readers.table import Table
from recsql.readers.values.ids import Texts
from recsql.readers.values.reader import Values
from recsql.remedies import option


def read_wide(table: Table, options: ReadOptions, earlier: Sequence[Part]) -> Part:
    """Rows with no ids are numbered, going on from the earlier parts."""
    row_role: Role = "item" if options.items_in_rows else "user"
    id_column, columns, column_ids, ratings = choose_matrix(table, options, row_role)
    readers = dict.fromkeys(columns, ratings)
    if id_column:
        readers[id_column] = row_ids = Texts(table, id_column, f"{row_role} id")
    scan, first_line = Scan(table, options.skip_bad_rows), table.peek(1)[0].line
    read: list[int] = []

    def rated() -> Iterator[list[Values]]:
        for lines, values in scan.read(readers, table.columns):
            read.extend(lines)
            rows = values[id_column] if id_column else np.array(lines) - first_line
            grid = np.column_stack([values[column] for column in columns])
            down, across = np.nonzero(np.isfinite(grid))
            yield [rows[down], across.astype(float), grid[down, across], np.full(len(down), np.nan)]

    part = part_of(rated())
    part.item_ids, part.skipped = column_ids, scan.skipped
    if id_column:
        part.user_ids, part.users = row_ids.finish(part.users)
        row_count, origin = len(read), f"from {id_column}"
    else:
        first = 1 + sum(len(p.item_ids if options.items_in_rows else p.user_ids) for p in earlier)
        row_count, origin = max(read, default=0) + 1 - first_line, f"numbered from {first}"
        part.user_ids = [str(first + row) for row in range(row_count)]
    if len(part.users) and TOTAL.fullmatch(last := part.user_ids[part.users[-1]]):
        raise table.error(f"the last row, {quoted(last)}, looks like a summary", "Remove it")
    if options.items_in_rows:
        part.user_ids, part.item_ids = part.item_ids, part.user_ids
        part.users, part.items = part.items, part.users

    headed = counted(len(columns), "user" if options.items_in_rows else "item")
    table.note(
        f"read {counted(len(part.values), 'rating')} in {counted(row_count, 'row')}; {row_role}s "
        f"{origin}, {headed} {'from the header' if table.names else 'numbered from 1'}.",
        first=True,
    )
    if not options.missing and np.count_nonzero(part.values == 0) > len(part.values) / 2:
        table.note(f"most ratings are 0. If 0 means unrated, pass {option('missing', 0)}.")
    return part
