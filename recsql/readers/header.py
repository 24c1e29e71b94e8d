"""Where a table's data starts, and what its columns are called."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from recsql.readers.cells import number, numbers
from recsql.readers.names import Role, fit, is_known, names_columns, plain
from recsql.readers.options import Column, ReadOptions
from recsql.readers.table import (
    Row,
    Table,
    counted,
    is_comment,
    is_empty,
    listed,
    quoted,
    usual_width,
)

_MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class Header:
    """A table's columns, with the first rows of data to judge them by."""

    table: Table
    names: Sequence[str] | None
    width: int
    sample: list[Row]
    notes: list[str]

    @property
    def is_export(self) -> bool:
        """Whether recsql wrote this table, so that nothing about it needs guessing."""
        return self.names == ["user_id", "item_id", "rating", "rated_at"]

    def cells(self, index: int) -> list[Any]:
        return [row.cells[index] for row in self.sample if index < len(row.cells)]

    def name(self, index: int) -> str:
        return self.names[index] if self.names else ""

    def label(self, index: int) -> str:
        return quoted(self.name(index)) if self.name(index) else f"column {index + 1}"

    def labels(self, indexes: Sequence[int] | None = None) -> str:
        return listed([self.label(index) for index in indexes or range(self.width)])

    def index(self, column: Column, flag: str) -> int:
        """The column that a flag names. Text is a name first, and failing that a number."""
        if isinstance(column, str) and self.names:
            exact = [i for i, name in enumerate(self.names) if name == column.strip()]
            key = plain(column)
            found = exact or [i for i, name in enumerate(self.names) if plain(name) == key]
            if len(found) == 1:
                return found[0]
            if found:
                raise self.table.error(
                    f"{len(found)} columns are called {quoted(column)}. Give {flag} a number."
                )
        if str(column).isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        raise self.table.error(
            f"there is no column {quoted(column)}. Give {flag} a number from 1 to {self.width}"
            + (f" or one of {self.labels()}." if self.names else ".")
        )

    def kept(self, options: ReadOptions) -> list[int]:
        dropped = {self.index(column, "--drop") for column in options.drop}
        return [index for index in range(self.width) if index not in dropped]

    def best(self, role: Role, among: Sequence[int]) -> list[int]:
        """The columns whose names suit a role best."""
        fits = {index: fit(self.name(index), role) for index in among}
        top = max(fits.values(), default=0)
        return [index for index in among if top and fits[index] == top]

    def only(self, role: Role, among: Sequence[int]) -> int | None:
        """The column whose name suits a role best. Two that fit equally are an error."""
        found = self.best(role, among)
        if len(found) > 1:
            raise self.table.error(
                f"{self.labels(found)} could each be the {role}. Choose one with --{role}."
            )
        return found[0] if found else None

    def counts_rows(self, index: int) -> bool:
        """Whether a column runs 0, 1, 2... or 1, 2, 3..."""
        return counts_up(self.cells(index))


def counts_up(cells: Sequence[object]) -> bool:
    values = numbers(cells)
    return len(values) > 1 and any(values == list(range(n, n + len(cells))) for n in (0, 1))


def read_header(table: Table, options: ReadOptions) -> Header:
    """Consume whatever stands above the data: titles, comments and the header."""
    if table.names is not None:
        return Header(table, table.names, len(table.names), table.peek(), [])
    rows = table.peek()
    if not table.may_have_titles:
        is_named = bool(rows) and names_columns(rows[0].cells) and not _is_number(rows[0].cells[-1])
        has_names = is_named if options.header is None else options.header
        return take_header(table, rows, 0, has_names=has_names)
    _refuse_other_layouts(table, rows)
    if options.header is not False and (named := _named_row(rows, options)) is not None:
        return take_header(table, rows, named, has_names=True)
    start = first_full_row(rows)
    has_names = _looks_like_names(rows[start:]) if options.header is None else options.header
    return take_header(table, rows, start, has_names=has_names)


def take_header(table: Table, rows: list[Row], start: int, *, has_names: bool) -> Header:
    """Consume the rows before `start`, and that row too if it names the columns."""
    notes = []
    if start:
        first = quoted(" ".join(table.text(cell) for cell in rows[0].cells))
        notes.append(f"{table.name}: passed over {counted(start, table.unit)}, from {first}.")
    if not has_names or not rows:
        if start:
            table.skip_through(rows[start - 1].line)
        data = rows[start:]
        cells = [row.cells for row in data]
        # A program may give a time in only some of its tuples.
        width = usual_width(cells) if table.delimiter else max(map(len, cells), default=0)
        return Header(table, None, width, data, notes)
    if rows[start].problem:
        raise table.error(f"{rows[start].problem}. Fix the header.", rows[start].line)
    table.skip_through(rows[start].line)
    column_names, data = [table.text(cell) for cell in rows[start].cells], rows[start + 1 :]
    one_short = usual_width(row.cells for row in data) == len(column_names) + 1
    if one_short and table.delimiter != "," and counts_up([row.cells[0] for row in data]):
        # R's write.table puts no name above its row numbers.
        column_names = column_names if is_empty(data[0].cells[-1]) else ["", *column_names]
    while column_names and not column_names[-1] and data and len(data[0].cells) < len(column_names):
        column_names.pop()
    return Header(table, column_names, len(column_names), data, notes)


def first_full_row(rows: list[Row]) -> int:
    """The position of the first row that is neither a comment nor a title."""
    width = usual_width(row.cells for row in rows if not is_comment(row))
    for position, row in enumerate(rows):
        filled = [cell for cell in row.cells if not is_empty(cell)]
        is_remark = is_comment(row) and (len(row.cells) != width or is_spaced_comment(row))
        is_title = len(filled) == 1 and width > 1 and not is_empty(row.cells[0])
        is_prose = len(row.cells) != width and not any(map(_is_number, row.cells[:3]))
        if row.problem or not (is_remark or ((is_title or is_prose) and not _is_number(filled[0]))):
            return position
    return 0


def is_spaced_comment(row: Row) -> bool:
    """Whether a row starts with "# ", which unlike "#1" is hardly an id."""
    return is_comment(row) and row.cells[0].split()[0].strip("#") == ""


def _is_number(cell: object) -> bool:
    return number(cell) is not None


def _named_row(rows: list[Row], options: ReadOptions) -> int | None:
    """The position of the row with the most column names, of those above the data."""
    flags = (options.user, options.item, options.rating, options.time)
    given = {plain(flag) for flag in flags if isinstance(flag, str) and not flag.isdecimal()}
    width = usual_width(row.cells for row in rows)

    def candidates() -> Iterator[tuple[bool, int, bool, int]]:
        for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
            cells = [cell for cell in row.cells if not is_empty(cell)]
            if is_comment(row) and len(row.cells) != width:
                continue
            known = sum(is_known(c) or plain(str(c)) in given for c in cells)
            if known >= 2 and not any(map(_is_number, cells[:3])):
                yield len(row.cells) == width, known, not is_comment(row), -position
            elif not is_comment(row) and _looks_like_data(row, width):
                return

    best = max(candidates(), default=None)
    return None if best is None else -best[-1]


def _looks_like_data(row: Row, width: int) -> bool:
    filled = [cell for cell in row.cells if not is_empty(cell)]
    return len(row.cells) == width and len(filled) >= min(width, 3) and any(map(_is_number, filled))


def _looks_like_names(rows: list[Row]) -> bool:
    """Whether the first row is a header, though it lacks two familiar names."""
    if not rows or rows[0].problem:
        return False
    first, body = rows[0].cells, [row.cells for row in rows[1:] if len(row.cells) > 1]
    columns = [[cells[i] for cells in body if i < len(cells)] for i in range(len(first))]
    if len(first) == 4 and numbers(first) == [0, 1, 2, 3]:
        # A data frame with no column names writes these. With three columns it could be a rating.
        return min(numbers(columns[3]), default=0) > 1e8
    if any(cell in column for cell, column in zip(first, columns, strict=True) if cell):
        return is_known(first[0]) and first[0] not in columns[0]
    if is_known(first[0]) and numbers(columns[0]):
        return True
    if any(map(_is_number, first)):
        return False
    has_id = any(is_known(cell) and plain(cell).endswith("id") for cell in first)
    return (
        has_id
        or is_known(first[0])
        or any(
            numbers(column) and not is_empty(cell)
            for cell, column in zip(first, columns, strict=True)
        )
    )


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
    raise table.error(
        f"{layout} are not supported. Write one rating a line: user, item, rating.", rows[0].line
    )
