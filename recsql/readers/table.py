"""The one form that every source takes: columns of cells, streamed in blocks."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from recsql.errors import InputError
from recsql.readers.messages import advice
from recsql.readers.values.text import id_text, unescape_cell

if TYPE_CHECKING:
    import pyarrow

SAMPLE_ROWS = 200  # how many rows are looked at to work out the layout
BLOCK_ROWS = 4096

Cells: TypeAlias = "list[Any] | pyarrow.Array"
"""One column of a block. Small files give lists, which spares them the time to load Arrow."""


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    problem: str | None = None  # why the row could not be split into cells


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
    names: Sequence[str] | None = None  # set where the format itself names the columns
    delimiter: str | None = None  # set for delimited text, whose cells have no types
    may_have_titles: bool = False  # people, unlike programs, write above a table
    examples: Sequence[Row] = ()  # later rows that are the first to fill some column
    notes: list[str] = field(default_factory=list)  # what was read, and what was left out
    _ahead: deque[Block] = field(default_factory=deque)

    def look_ahead(self) -> Iterator[Block]:
        """The blocks not yet consumed, the one being read included."""
        yield from self._ahead
        for block in self.unread:
            self._ahead.append(block)
            yield block

    def peek(self, count: int = SAMPLE_ROWS) -> list[Row]:
        """The next rows that are not blank."""
        rows = (row for block in self.look_ahead() for row in block.rows())
        return list(islice((row for row in rows if not is_blank(row)), count))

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


def is_blank(row: Row) -> bool:
    return not row.problem and all(map(is_empty, row.cells))


def is_comment(row: Row) -> bool:
    """Whether a row starts with a "#". Only rows that are not data are asked: "#1" is an id."""
    return isinstance(row.cells[0], str) and row.cells[0].lstrip()[:1] == "#"


def is_spaced_comment(row: Row) -> bool:
    """Whether a row starts with "# ", which unlike "#1" is hardly an id."""
    return is_comment(row) and row.cells[0].split()[0].strip("#") == ""


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells in a row; the larger, if two are as common."""
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (width > 1, counts[width], width), default=0)
