"""The one form that every source takes: columns of cells, streamed in blocks."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from recsql.errors import InputError
from recsql.readers.messages import advice, quoted
from recsql.readers.names import Role
from recsql.readers.values.text import id_text, unescape_cell

if TYPE_CHECKING:
    import pyarrow

SAMPLE_ROWS = 200  # how many rows are looked at to work out the layout
BLOCK_ROWS = 4096
_EVENT_NAMES = ("user_id", "item_id", "acted_at", "kind", "amount", "basket_id")
_EVENT_ROLES: tuple[Role, ...] = ("user", "item", "time", "kind", "amount", "basket")
EXPORTS: dict[tuple[str, ...], tuple[Role, ...]] = {
    ("user_id", "item_id", "rating", "rated_at"): ("user", "item", "rating", "time"),
    _EVENT_NAMES: _EVENT_ROLES,
    (*_EVENT_NAMES, "event_id"): (*_EVENT_ROLES, "id"),
}

Cells: TypeAlias = "list[Any] | pyarrow.Array"
"""One column of a block. Small files give lists, which spares them the time to load Arrow."""


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    problem: str | None = None  # why the row could not be split into cells

    @property
    def is_blank(self) -> bool:
        return not self.problem and all(map(is_empty, self.cells))

    @property
    def is_comment(self) -> bool:
        """Whether it starts with a "#". Only rows that are not data are asked: "#1" is an id."""
        return isinstance(self.cells[0], str) and self.cells[0].lstrip()[:1] == "#"

    @property
    def is_spaced_comment(self) -> bool:
        """Whether it starts with "# ", which unlike "#1" is hardly an id."""
        return self.is_comment and self.cells[0].split()[0].strip("#") == ""


@dataclass(eq=False)
class Column:
    """A column's place and name, and its first cells to judge it by."""

    index: int
    name: str  # empty if it has none
    cells: list[Any]

    def __str__(self) -> str:
        return quoted(self.name) if self.name else f"column {self.number}"

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def is_unique(self) -> bool:
        return len(set(self.cells)) == len(self.cells)


class Block(NamedTuple):
    """Rows of one width, held as columns."""

    lines: Sequence[int]
    columns: list[Cells]
    problem: str | None = None

    def cut(self, start: int, stop: int | None = None) -> "Block":
        columns = [column[start:stop] for column in self.columns]
        return Block(self.lines[start:stop], columns, self.problem)

    def rows(self) -> Iterator[Row]:
        for start in range(0, len(self.lines), SAMPLE_ROWS):
            lines, columns, problem = self.cut(start, start + SAMPLE_ROWS)
            yield from map(Row, lines, zip(*map(as_list, columns), strict=True), repeat(problem))


def blocks_of(rows: Iterable[Row]) -> Iterator[Block]:
    """Pack rows into blocks, keeping their order."""
    for (_, problem), run in groupby(rows, lambda row: (len(row.cells), row.problem)):
        while batch := list(islice(run, BLOCK_ROWS)):
            lines, cells, _ = zip(*batch, strict=True)
            yield Block(lines, list(map(list, zip(*cells, strict=True))), problem)


@dataclass
class Table:
    """A source being read. Its rows can be looked at before they are consumed, once."""

    name: str
    unread: Iterator[Block]
    unit: str = "row"  # what a row's number counts, for messages
    names: Sequence[str] | None = None  # from the format itself, or later from a header
    delimiter: str | None = None  # set for delimited text, whose cells have no types
    may_have_titles: bool = False  # people, unlike programs, write above a table
    examples: Sequence[Row] = ()  # later rows that are the first to fill some column
    columns: list[Column] = field(default_factory=list)  # once the header has been read
    notes: list[str] = field(default_factory=list)  # what was read, and what was left out
    _ahead: deque[Block] = field(default_factory=deque)

    @property
    def is_export(self) -> bool:
        """Whether recsql wrote this table, so that nothing about it needs guessing."""
        return tuple(self.names or ()) in EXPORTS

    def describe(self, width: int, sample: Sequence[Row]) -> None:
        """Set the columns. A table with no data has none."""
        for index, name in enumerate((self.names or [""] * width) if sample else []):
            cells = [row.cells[index] for row in sample if index < len(row.cells)]
            self.columns.append(Column(index, name, cells))

    def look_ahead(self) -> Iterator[Block]:
        """The blocks not yet consumed, the one being read included."""
        yield from self._ahead
        for block in self.unread:
            self._ahead.append(block)
            yield block

    def peek(self, count: int = SAMPLE_ROWS) -> list[Row]:
        """The next rows that are not blank."""
        rows = (row for block in self.look_ahead() for row in block.rows())
        return list(islice((row for row in rows if not row.is_blank), count))

    def skip_through(self, line: int) -> None:
        """Drop the rows up to and including one that `peek` returned."""
        rest = (block.cut(bisect_right(block.lines, line)) for block in self._ahead)
        self._ahead = deque(block for block in rest if block.lines)

    def consume(self) -> Iterator[Block]:
        while next(self.look_ahead(), None) is not None:
            yield self._ahead[0]
            self._ahead.popleft()

    def text(self, cell: object) -> str:
        """The text that a cell stands for."""
        text = id_text(cell)
        return unescape_cell(text.strip()) if self.delimiter else text

    def note(self, text: str, *, first: bool = False) -> None:
        self.notes.insert(0 if first else len(self.notes), f"{self.name}: {text}")

    def error(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        place = self.name if line is None else f"{self.name}, {self.unit} {line}"
        return InputError(f"{place}: {cause}. {remedy}.")

    def doubt(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        """An error that an option settles."""
        return self.error(cause, advice(remedy), line)


def as_list(cells: Cells) -> list[Any]:
    if isinstance(cells, list):
        return cells
    try:
        return cells.to_pylist()
    except OverflowError:  # Python's dates end with the year 9999
        return cells.cast("string").to_pylist()


def as_numpy(array: "pyarrow.Array", dtype: str) -> Any:
    """An array with no nulls. Arrow's own `to_numpy` would stop to import pandas."""
    array = array.cast(dtype, safe=False)
    return np.frombuffer(array.buffers()[1], dtype)[array.offset :][: len(array)]


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if not is_empty(cell)]


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells in a row; the larger, if two are as common."""
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (width > 1, counts[width], width), default=0)
