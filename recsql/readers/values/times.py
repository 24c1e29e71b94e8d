"""What a cell means as a time: Unix seconds, from numbers or dates."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from recsql.core.times import in_seconds
from recsql.messages.remedies import option
from recsql.readers.messages import advice, quoted
from recsql.readers.names import plain
from recsql.readers.table import Cells, Column, Table, as_list, as_numpy, filled, is_empty
from recsql.readers.values.dates import needs_day_order, seconds_of
from recsql.readers.values.numbers import number, numbers
from recsql.readers.values.reader import BadCell, Reader, Values

_NO_TIME = {"na", "n/a", "nan", "nat", "null", "none", "\\n"}
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
_GROUPED = re.compile(r"\d{1,3}([,.'\s]\d{3}){2,}")
_SPREADSHEET_EPOCH = 25569  # 1970-01-01, in a spreadsheet's count of days


class Times(Reader):
    """Reads a column of times. Its name and first cells show what its numbers count."""

    def __init__(self, table: Table, column: Column, day_first: bool | None) -> None:
        super().__init__(self._seconds)
        self._table, self._index, self._day_first = table, column.index, day_first
        values = [] if table.is_export else numbers(column.cells)
        self._compact = bool(values) and all(_COMPACT_DATE.fullmatch(f"{v:.0f}") for v in values)
        are_days = bool(values) and all(2e4 < value < 8e4 for value in values)
        self._in_days = are_days and "date" in plain(column.name)

    def read(self, cells: Cells) -> Values:
        # Times are nearly all different, so the usual forms are converted a column at once.
        if not self._compact and (isinstance(cells, list) or not cells.null_count):
            with suppress(ValueError, TypeError, OverflowError, NotImplementedError):
                return self._read_at_once(cells)
        return super().read(cells)

    def _read_at_once(self, cells: Cells) -> Values:
        if isinstance(cells, list):
            return self._scaled(np.fromiter(map(float, cells), np.float64, len(cells)))
        import pyarrow as pa
        from pyarrow import compute

        (first,) = as_list(cells[:1])
        if _count(first) is not None:
            return self._scaled(as_numpy(cells, "float64").copy())
        if str(first).endswith(" UTC"):  # as BigQuery writes them
            cells, first = compute.replace_substring(cells, " UTC", "Z"), f"{first}Z"
        zone = "UTC" if re.search(r":.*[Z+-]", str(first)) else None
        return as_numpy(cells.cast(pa.timestamp("us", zone)), "int64") / 1e6

    def _scaled(self, values: Values) -> Values:
        if self._in_days:
            # Noise below a millisecond would make an event that is stored seem new.
            return np.round((values - _SPREADSHEET_EPOCH) * 86400, 3)
        return values if self._table.is_export else in_seconds(values)

    def _seconds(self, cell: object) -> float:
        if is_empty(cell) or str(cell).strip().lower() in _NO_TIME:
            return math.nan
        count = _count(cell)
        if count is None:
            if self._day_first is None and needs_day_order(cell) and is_date(cell):
                self._day_first = self._find_day_first(cell)
            seconds = seconds_of(cell, self._day_first)
        elif self._compact:
            seconds = seconds_of(re.sub(r"(\d{8})(?=\d)", r"\1T", f"{count:.0f}"), None)
        elif abs(count) < 1e11 and not self._in_days:
            seconds = count
        else:
            seconds = float(self._scaled(np.array([count]))[0])
        if seconds is None or math.isinf(seconds):
            raise BadCell(f"{quoted(cell)} is not a time")
        return seconds

    def _find_day_first(self, doubtful: object) -> bool:
        """Whether the day comes first, from the next date that can be read only one way."""
        for block in self._table.look_ahead():
            for cells in block.columns[self._index : self._index + 1]:
                for cell in filter(needs_day_order, dict.fromkeys(as_list(cells))):
                    fits = [order for order in (True, False) if seconds_of(cell, order) is not None]
                    if len(fits) == 1:
                        return fits[0]
        remedy = f"Pass {option('day_first', True)} or {option('day_first', False)}"
        raise self._table.error(
            f"{quoted(doubtful)} can be read two ways, and no date shows which",
            advice(remedy, "Write the dates year first"),
        )


def _count(cell: object) -> float | None:
    """A number, also as a spreadsheet groups its digits: 964,982,703 is too long to be decimal."""
    grouped = isinstance(cell, str) and _GROUPED.fullmatch(cell.strip())
    return number(re.sub(r"\D", "", str(cell)) if grouped else cell)


def is_date(cell: object) -> bool:
    return number(cell) is None and any(seconds_of(cell, o) is not None for o in (True, False))


def could_be_times(cells: Sequence[object]) -> bool:
    some = filled(cells)[:20]
    return not some or any(_count(cell) is not None or is_date(cell) for cell in some)


def look_like_times(cells: Sequence[object]) -> bool:
    """Whether most cells are dates, or Unix times from the 1980s to the 2030s."""

    def is_time(cell: object) -> bool:
        value = _count(cell)
        if value is None:
            return is_date(cell)
        return any(5e8 < value / unit < 2.2e9 for unit in (1, 1e3, 1e6, 1e9))

    some = filled(cells)[:20]
    return sum(map(is_time, some)) > len(some) / 2
