"""Where a table's data starts, and whether a row above it names the columns."""

import re
from collections.abc import Iterator

from recsql.readers.layout.matrix import has_matrix_header
from recsql.readers.messages import counted, quoted
from recsql.readers.names import is_known, names_columns, plain
from recsql.readers.options import ReadOptions
from recsql.readers.table import Row, Table, filled, is_empty, usual_width
from recsql.readers.values.numbers import counts_up, is_number, numbers

_MOST_TITLE_ROWS = 50


def read_header(table: Table, options: ReadOptions) -> None:
    """Consume whatever stands above the data, and describe the columns."""
    rows = table.peek()
    if table.names is not None:
        later = [row for row in table.examples if rows and row.line > rows[-1].line]
        table.describe(len(table.names), later + rows)
        return
    start, has_names = _find_header(table, rows, options) if rows else (0, False)
    if start:
        title = quoted(" ".join(map(table.text, rows[0].cells)))
        table.note(f"passed over {counted(start, table.unit)}, from {title}.")
        table.skip_through(rows[start - 1].line)
    data = rows[start + has_names :]
    if has_names:
        table.names = _names(table, rows[start], data)
        table.skip_through(rows[start].line)
    # A program may give a time in only some of its tuples.
    widest = max((len(row.cells) for row in data), default=0)
    table.describe(usual_width(data) if table.delimiter else widest, data)


def _find_header(table: Table, rows: list[Row], options: ReadOptions) -> tuple[int, bool]:
    """The position of the first row below any titles, and whether it names the columns."""
    start = _first_full_row(rows) if table.may_have_titles else 0
    if table.may_have_titles and not options.wide:
        _refuse_other_layouts(table, rows)
        if options.header is not False and (named := _named_row(rows, options)) is not None:
            return named, True
    if options.header is not None:
        return start, options.header
    if options.wide:
        return start, len(rows) > start + 1 and has_matrix_header(table, rows[start:], options)
    if table.may_have_titles:
        return start, _looks_like_names(rows[start:])
    return start, names_columns(rows[0].cells) and not is_number(rows[0].cells[-1])


def _names(table: Table, header: Row, data: list[Row]) -> list[str]:
    if header.problem:
        raise table.error(header.problem, "Fix the header", header.line)
    names = list(map(table.text, header.cells))
    one_short = usual_width(data) == len(names) + 1 and not is_empty(data[0].cells[-1])
    if one_short and table.delimiter != "," and counts_up([row.cells[0] for row in data]):
        return ["", *names]  # R's write.table puts no name above its row numbers
    while names and not names[-1] and data and len(data[0].cells) < len(names):
        names.pop()
    return names


def _first_full_row(rows: list[Row]) -> int:
    """The position of the first row that is neither a comment nor a title."""
    width = usual_width(row for row in rows if not row.is_comment)
    for position, row in enumerate(rows):
        cells = filled(row.cells)
        is_remark = row.is_comment and (len(row.cells) != width or row.is_spaced_comment)
        is_title = len(cells) == 1 and width > 1 and not is_empty(row.cells[0])
        is_prose = len(row.cells) != width and not any(map(is_number, row.cells[:3]))
        if row.problem or not (is_remark or ((is_title or is_prose) and not is_number(cells[0]))):
            return position
    return 0


def _named_row(rows: list[Row], options: ReadOptions) -> int | None:
    """The position of the row with the most column names, of those above the data."""
    chosen = (options.user, options.item, options.rating, options.time)
    given = {plain(name) for name in chosen if isinstance(name, str) and not name.isdecimal()}
    width = usual_width(rows)

    def candidates() -> Iterator[tuple[bool, int, bool, int]]:
        for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
            cells, is_full = filled(row.cells), len(row.cells) == width
            if row.is_comment and not is_full:
                continue
            known = sum(is_known(cell) or plain(str(cell)) in given for cell in cells)
            is_data = is_full and len(cells) >= min(width, 3) and any(map(is_number, cells))
            if known >= 2 and not any(map(is_number, cells[:3])):
                yield is_full, known, not row.is_comment, -position
            elif is_data and not row.is_comment:
                return

    best = max(candidates(), default=None)
    return None if best is None else -best[-1]


def _looks_like_names(rows: list[Row]) -> bool:
    """Whether the first row is a header, though it lacks two familiar names."""
    if not rows or rows[0].problem:
        return False
    top, body = rows[0].cells, [row.cells for row in rows[1:] if len(row.cells) > 1]
    columns = [[cells[i] for cells in body if i < len(cells)] for i in range(len(top))]
    if len(top) == 4 and numbers(top) == [0, 1, 2, 3]:
        # A data frame with no column names writes these. With three columns it could be a rating.
        return min(numbers(columns[3]), default=0) > 1e8
    headed = [(cell, below) for cell, below in zip(top, columns, strict=True) if not is_empty(cell)]
    if any(cell in below for cell, below in headed):
        return is_known(top[0]) and top[0] not in columns[0]
    if any(map(is_number, top)):
        return is_known(top[0]) and bool(numbers(columns[0]))
    has_id = any(is_known(cell) and plain(cell).endswith("id") for cell in top)
    return has_id or is_known(top[0]) or any(numbers(below) for _, below in headed)


def _refuse_other_layouts(table: Table, rows: list[Row]) -> None:
    if not table.delimiter or not rows:
        return
    texts = [" ".join(row.cells).strip() for row in rows]
    headings = [text for text in texts if re.fullmatch(r"\w+:", text)]
    if texts[0] in headings and (len(headings) > 1 or texts[0][:-1].isdecimal()):
        layout = f"blocks under headings such as {quoted(texts[0])}"
    elif texts[0].startswith("%%MatrixMarket"):
        layout = "Matrix Market files"
    elif re.match(r"<(\?xml|!doctype|html)", texts[0], re.IGNORECASE):
        layout = "XML and HTML"
    else:
        return
    remedy = "Write one rating a line: user, item, rating"
    raise table.error(f"{layout} are not supported", remedy, rows[0].line)
