"""The one pass over a table's rows: each chosen column is read, and bad rows are dealt with."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from typing import Any

import numpy as np

from recsql.messages.remedies import option
from recsql.readers.messages import advice, counted
from recsql.readers.table import Block, Column, Row, Table, blocks_of, filled
from recsql.readers.values.ids import Texts
from recsql.readers.values.reader import Reader, Values

_SHOWN = 5


class Scan:
    """Stops at a table's first bad row, or counts them all and notes the first few."""

    def __init__(self, table: Table, skip_bad_rows: bool) -> None:
        self.skipped = 0
        self._table, self._skip = table, skip_bad_rows
        self._shown: list[str] = []

    def read(
        self,
        readers: Mapping[Column, Reader],
        needed: Iterable[Column],
        lacks_item: Callable[[dict[Column, Values]], Any] | None = None,
    ) -> Iterator[tuple[Sequence[int], dict[Column, Values]]]:
        """The lines and values of the good rows. A row may stop short after the needed columns."""
        for block in self._full_blocks(max(column.number for column in needed)):
            values = _values(block, readers)
            lacking, doubtful = np.zeros((2, len(block.lines)), np.bool_)
            if lacks_item:  # any one cell of a log may be empty, so blank rows must be looked for
                lacking |= lacks_item(values)
                doubtful |= lacking | np.all(list(map(np.isnan, values.values())), axis=0)
            for column, reader in readers.items():
                doubtful |= np.isinf(values[column])
                if column.name and isinstance(reader, Texts):  # this may be the header again
                    doubtful |= values[column] == reader.value(column.name)
            good, lines = ~doubtful, block.lines
            if doubtful.any():
                for position, row in compress(enumerate(block.rows()), doubtful):
                    good[position] = self._is_good(row, readers, lacking[position])
                lines = list(compress(lines, good))
                values = {column: values[column][good] for column in readers}
            yield lines, values
        if self.skipped:
            self._table.note(f"skipped {counted(self.skipped, 'bad row')}:")
            more = [f"  and {self.skipped - _SHOWN:,} more"] if self.skipped > _SHOWN else []
            self._table.notes += self._shown + more

    def _full_blocks(self, least: int) -> Iterator[Block]:
        """The rows, padded or trimmed to the table's width."""
        width = len(self._table.columns)
        for block in self._table.consume():
            if len(block.columns) == width and not block.problem:
                yield block
                continue
            # Good rows go out before a bad one is rejected, so the first fault is the one told.
            fitted: list[Row] = []
            for row in block.rows():
                if not row.problem and len(row.cells) >= least and not filled(row.cells[width:]):
                    fitted.append(Row(row.line, [*row.cells, *[""] * width][:width]))
                elif not row.is_comment:
                    yield from blocks_of(fitted)
                    fitted = []
                    misfit = f"{counted(len(row.cells), 'field')}, not {width}"
                    self._reject(row, row.problem or misfit)
            yield from blocks_of(fitted)

    def _is_good(self, row: Row, readers: Mapping[Column, Reader], lacks_item: bool) -> bool:
        problems = (reader.problem(row.cells[column.index]) for column, reader in readers.items())
        if problem := "the item id is empty" if lacks_item else next(filter(None, problems), None):
            self._reject(row, problem)
        return not (problem or row.is_blank or self._repeats_header(row))

    def _reject(self, row: Row, problem: str) -> None:
        """Deal with a row that is not data. Blank rows, comments and headers are no fault."""
        if row.is_blank or row.is_spaced_comment or self._repeats_header(row):
            return
        if not self._skip:
            remedy = f"Nothing was imported. Fix it or pass {option('skip_bad_rows', True)}"
            raise self._table.error(problem, advice(remedy, "Fix it and try again"), row.line)
        self.skipped += 1
        if self.skipped <= _SHOWN:
            self._shown.append(f"  {self._table.unit} {row.line}: {problem}")

    def _repeats_header(self, row: Row) -> bool:
        """Files joined end to end have a header in the middle."""
        texts = [self._table.text(cell).lstrip("\ufeff") for cell in row.cells]
        return texts == self._table.names


def _values(block: Block, readers: Mapping[Column, Reader]) -> dict[Column, Values]:
    """Arrow works without the GIL, so another core reads the texts, which need no other rows."""
    cells = {column: block.columns[column.index] for column in readers}
    with ThreadPoolExecutor(1) as pool:
        aside = {
            column: pool.submit(reader.read, cells[column])
            for column, reader in readers.items()
            if isinstance(reader, Texts) and not isinstance(cells[column], list)
        }
        own = {c: reader.read(cells[c]) for c, reader in readers.items() if c not in aside}
    return {
        column: aside[column].result() if column in aside else own[column] for column in readers
    }
