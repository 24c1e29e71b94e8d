"""Reading a matrix: a row for each user and a column for each item, or the other way round."""

from collections.abc import Iterator, Sequence

import numpy as np

from recsql.messages.remedies import option
from recsql.readers.collect import Part, part_of
from recsql.readers.layout.matrix import TOTAL, choose_matrix
from recsql.readers.messages import counted, quoted
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.scan import Scan
from recsql.readers.table import Table
from recsql.readers.values.ids import Texts
from recsql.readers.values.reader import Values


def read_wide(table: Table, options: ReadOptions, earlier: Sequence[Part]) -> Part:
    """Rows with no ids are numbered, going on from the earlier parts."""
    row_role: Role = "item" if options.items_in_rows else "user"
    column_role: Role = "user" if options.items_in_rows else "item"
    id_column, columns, column_ids, ratings = choose_matrix(table, options, row_role)
    readers = dict.fromkeys(columns, ratings)
    if id_column:
        readers[id_column] = row_ids = Texts(table, id_column, f"{row_role} id")
    scan, first_line = Scan(table, options.skip_bad_rows), table.peek(1)[0].line
    read: list[int] = []

    def rated() -> Iterator[dict[Role, Values]]:
        for lines, values in scan.read(readers, table.columns):
            read.extend(lines)
            rows = values[id_column] if id_column else np.array(lines) - first_line
            grid = np.column_stack([values[column] for column in columns])
            down, across = np.nonzero(np.isfinite(grid))
            yield {
                row_role: rows[down],
                column_role: across.astype(float),
                "rating": grid[down, across],
            }

    part = part_of(("user", "item", "rating"), rated())
    ids, codes = part.texts, part.columns
    ids[column_role], part.skipped = column_ids, scan.skipped
    if id_column:
        ids[row_role], codes[row_role] = row_ids.finish(codes[row_role])
        row_count, origin = len(read), f"from {id_column}"
    else:
        first = 1 + sum(len(other.texts[row_role]) for other in earlier)
        row_count, origin = max(read, default=0) + 1 - first_line, f"numbered from {first}"
        ids[row_role] = [str(first + row) for row in range(row_count)]
    if len(part) and TOTAL.fullmatch(last := ids[row_role][codes[row_role][-1]]):
        raise table.error(f"the last row, {quoted(last)}, looks like a summary", "Remove it")

    headed = counted(len(columns), column_role)
    table.note(
        f"read {counted(len(part), 'rating')} in {counted(row_count, 'row')}; {row_role}s "
        f"{origin}, {headed} {'from the header' if table.names else 'numbered from 1'}.",
        first=True,
    )
    if not options.missing and np.count_nonzero(codes["rating"] == 0) > len(part) / 2:
        table.note(f"most ratings are 0. If 0 means unrated, pass {option('missing', 0)}.")
    return part
