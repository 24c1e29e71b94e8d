"""The one form that every source takes: rows of cells, streamed in rectangular blocks."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recsql.errors import RecsqlError
from recsql.readers.escape import unescape_cell
from recsql.readers.ids import id_text

SAMPLE_ROWS = 200  # how many rows are looked at to work out the layout
_BLOCK_ROWS = 4096

Cells = list[Any] | NDArray[np.bytes_]
"""One column of a block. Large files give an array of UTF-8 bytes."""


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    problem: str | None = None  # why the row could not be split into cells


@dataclass(frozen=True)
class Block:
    """Rows of one width, their cells end to end, so that a column is one slice."""

    lines: Sequence[int]
    cells: list[Any]
    width: int
    problem: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, index: int) -> Cells:
        return self.cells[index :: self.width]

    def find(self, index: int, text: str) -> list[int]:
        """The positions of the rows that have this text in a column."""
        return [position for position, cell in enumerate(self.column(index)) if cell == text]

    def row(self, index: int) -> Row:
        start = index * self.width
        return Row(self.lines[index], self.cells[start : start + self.width], self.problem)

    def rows(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))


def blocks_of(rows: Iterable[Row]) -> Iterator[Block]:
    """Pack rows into blocks, keeping their order."""
    for (width, problem), run in groupby(rows, lambda row: (len(row.cells), row.problem)):
        while batch := list(islice(run, _BLOCK_ROWS)):
            cells = list(chain.from_iterable(row.cells for row in batch))
            yield Block([row.line for row in batch], cells, width, problem)


class Table:
    """A source being read. Its first rows can be looked at before it is consumed, once."""

    def __init__(
        self,
        name: str,
        blocks: Iterable[Block],
        *,
        unit: str = "row",
        names: Sequence[str] | None = None,
        delimiter: str | None = None,
        may_have_titles: bool = False,
    ) -> None:
        self.name = name
        self.unit = unit  # what a row's number counts, for messages
        self.names = names  # set where the format itself names the columns
        self.delimiter = delimiter  # set for delimited text, whose cells have no types
        self.may_have_titles = may_have_titles  # people, unlike programs, write above a table
        self._unread = iter(blocks)
        self._peeked: deque[Block] = deque()

    def peek(self, count: int = SAMPLE_ROWS) -> list[Row]:
        """The next rows that are not blank, without consuming them."""
        rows = (row for block in self._peek_blocks() for row in block.rows())
        return list(islice((row for row in rows if not is_blank(row)), count))

    def _peek_blocks(self) -> Iterator[Block]:
        yield from list(self._peeked)
        for block in self._unread:
            self._peeked.append(block)
            yield block

    def watch(self, on_block: Callable[[], None]) -> None:
        """Have a function called each time a block has been read."""

        def watched(blocks: Iterator[Block]) -> Iterator[Block]:
            for block in blocks:
                on_block()
                yield block

        self._unread = watched(self._unread)

    def skip_through(self, line: int) -> None:
        """Drop the rows up to and including one that `peek` returned."""
        while self._peeked and self._peeked[0].lines[0] <= line:
            block = self._peeked.popleft()
            rest = blocks_of(row for row in block.rows() if row.line > line)
            self._peeked.extendleft(reversed(list(rest)))

    def blocks(self) -> Iterator[Block]:
        while self._peeked:
            yield self._peeked.popleft()
        yield from self._unread

    def text(self, cell: object) -> str:
        """The text that a cell stands for."""
        text = id_text(cell)
        return unescape_cell(text.strip()) if self.delimiter else text

    def error(self, message: str, line: int | None = None) -> RecsqlError:
        return RecsqlError(f"{self.place(line)}: {message}")

    def place(self, line: int | None) -> str:
        return self.name if line is None else f"{self.name}, {self.unit} {line}"


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_blank(row: Row) -> bool:
    return not row.problem and all(map(is_empty, row.cells))


def is_comment(row: Row) -> bool:
    """Whether a row starts with a "#". Only rows that are not data are asked: "#1" is an id."""
    return bool(row.cells) and isinstance(row.cells[0], str) and row.cells[0].lstrip()[:1] == "#"


def usual_width(rows: Iterable[Sequence[object]]) -> int:
    """The commonest number of cells in a row; the larger, if two are as common."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (width > 1, counts[width], width), default=0)


def quoted(cell: object) -> str:
    """A cell as a message shows it: short, on one line, and with no control characters."""
    text = str(cell).strip()
    text = text if len(text) <= 60 else text[:57] + "..."
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) + '"'


def listed(texts: Sequence[str], limit: int = 10) -> str:
    """The first few of some texts, for a message."""
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
