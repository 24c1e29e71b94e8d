"""What becomes of a row that cannot be read."""

from collections.abc import Iterator

from recsql.readers.header import Header, is_spaced_comment
from recsql.readers.table import Block, Row, blocks_of, counted, is_blank, is_comment, is_empty

_SHOWN = 5


class BadRows:
    """Stops at a table's first bad row, or counts them all and keeps the first few."""

    def __init__(self, header: Header, skip: bool, remedy: str | None = None) -> None:
        self.count = 0
        self._header = header
        self._skip = skip
        self._remedy = remedy or "Nothing was imported. Fix it or pass --skip-bad-rows."
        self._shown: list[str] = []

    def reject(self, row: Row, problem: str) -> None:
        """Deal with a row that is not data. Blank rows, comments and headers are no fault."""
        if is_blank(row) or is_spaced_comment(row) or self.repeats_header(row):
            return
        table = self._header.table
        if not self._skip:
            raise table.error(f"{problem}. {self._remedy}", row.line)
        self.count += 1
        if self.count <= _SHOWN:
            self._shown.append(f"  {table.unit} {row.line}: {problem}")

    def full_blocks(self, least: int) -> Iterator[Block]:
        """The table's rows at the header's width. A row may stop short after `least` cells."""
        width = self._header.width
        for block in self._header.table.blocks():
            if block.width == width and not block.problem:
                yield block
                continue
            # Good rows go out before a bad one is rejected, so the first fault is the one told.
            fitted: list[Row] = []
            for row in block.rows():
                if (
                    not row.problem
                    and block.width >= least
                    and all(map(is_empty, row.cells[width:]))
                ):
                    fitted.append(Row(row.line, [*row.cells, *[""] * width][:width]))
                elif not is_comment(row):
                    yield from blocks_of(fitted)
                    fitted = []
                    self.reject(row, row.problem or f"{counted(block.width, 'field')}, not {width}")
            yield from blocks_of(fitted)

    def notes(self) -> list[str]:
        if not self.count:
            return []
        more = [f"  and {self.count - _SHOWN:,} more"] if self.count > _SHOWN else []
        name = self._header.table.name
        return [f"{name}: skipped {counted(self.count, 'bad row')}:", *self._shown, *more]

    def repeats_header(self, row: Row) -> bool:
        """Files joined end to end have a header in the middle."""
        texts = [self._header.table.text(cell).lstrip("\ufeff") for cell in row.cells]
        return texts == self._header.names
