"""What a cell means as a time: Unix seconds, from numbers or dates. Times with no zone are UTC."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsql.readers.cells import BadCell, Floats, number, numbers
from recsql.readers.names import plain
from recsql.readers.packed import common_form, whole_numbers
from recsql.readers.table import Cells, is_empty, quoted

_NO_TIME = {"na", "n/a", "nan", "nat", "null", "none", "\\n"}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = re.compile(
    r"[T ,]+(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)?"
    r" ?(?:Z|UTC|GMT)? ?([+-]\d\d:?(?:\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ])(\d\d?)[-/.,] ?(\d{4}|\d\d)")
_DAY_AND_NAME = re.compile(r"(?:[a-z]+,? )?(\d\d?)\.?[- ]([a-z]{3})[a-z]*\.?[- ,]+(\d{4}|\d\d)")
_NAME_AND_DAY = re.compile(r"(?:[a-z]+,? )?([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
_ISO_FORM = re.compile(rb"0000-00-00([T ]00:00:00(\.0{1,6})?Z?)?")
_GROUPED = re.compile(r"\d{1,3}([,.'\s]\d{3}){2,}")
_SPREADSHEET_EPOCH = 25569  # 1970-01-01, in a spreadsheet's count of days


class Times(Floats):
    """Reads a column of times. A sample of it shows how they are written."""

    def __init__(
        self, name: str, sample: Sequence[object], day_first: bool | None, *, in_seconds: bool
    ) -> None:
        super().__init__(self._seconds)
        self._in_seconds = in_seconds
        self._day_first = day_first
        values = [] if in_seconds else numbers(sample)
        self._compact = bool(values) and all(_COMPACT_DATE.fullmatch(f"{v:.0f}") for v in values)
        self._in_days = (
            "date" in plain(name) and bool(values) and all(2e4 < v < 8e4 for v in values)
        )

    def read(self, cells: Cells) -> NDArray[np.float64]:
        # Times are nearly all different, so the usual forms are converted a column at once.
        if not self._compact:
            with suppress(ValueError, TypeError, OverflowError):
                return self._read_at_once(cells)
        return super().read(cells)

    def _read_at_once(self, cells: Cells) -> NDArray[np.float64]:
        if isinstance(cells, list):
            return self._scaled(np.fromiter(map(float, cells), np.float64, len(cells)))
        if np.strings.isdigit(cells).all():
            return self._scaled(whole_numbers(cells))
        if _ISO_FORM.fullmatch(form := common_form(cells)):
            moments = cells.astype(f"S{len(form.rstrip(b'Z'))}").astype("datetime64[us]")
            return moments.astype(np.int64) / 1e6
        return self._scaled(cells.astype(np.float64))

    def _scaled(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        if self._in_days:
            return (values - _SPREADSHEET_EPOCH) * 86400
        if not self._in_seconds:
            # 1e11 seconds is the year 5138: these are milli-, micro- or nanoseconds.
            for _ in range(3):
                values[np.abs(values) >= 1e11] /= 1000
        return values

    def _seconds(self, cell: Any) -> float:
        if is_empty(cell) or str(cell).strip().lower() in _NO_TIME:
            return math.nan
        value = _count(cell)
        if value is not None and not self._compact:
            if math.isinf(value):
                raise BadCell(f"{quoted(cell)} is not a time")
            return float(self._scaled(np.array([value]))[0])
        if value is not None and self._compact:
            cell = re.sub(r"(\d{8})(?=\d)", r"\1T", f"{value:.0f}")
        moment = _moment(cell, self._day_first)
        if moment is None:
            raise BadCell(f"{quoted(cell)} is not a time")
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _count(cell: object) -> float | None:
    """A number, also as a spreadsheet groups its digits: 964,982,703 is too long to be decimal."""
    grouped = isinstance(cell, str) and _GROUPED.fullmatch(cell.strip())
    return number(re.sub(r"\D", "", str(cell)) if grouped else cell)


def could_be_time(cell: object) -> bool:
    return _count(cell) is not None or is_date(cell)


def is_date(cell: object) -> bool:
    return number(cell) is None and any(_moment(cell, order) for order in (True, False))


def look_like_times(cells: Sequence[object]) -> bool:
    """Whether most cells are dates, or Unix times from the 1980s to the 2030s."""

    def is_time(cell: object) -> bool:
        value = _count(cell)
        if value is None:
            return is_date(cell)
        return any(5e8 < value / unit < 2.2e9 for unit in (1, 1e3, 1e6, 1e9))

    filled = [cell for cell in cells if not is_empty(cell)][:20]
    return sum(map(is_time, filled)) > len(filled) / 2


def needs_day_order(cell: object) -> bool:
    """Whether a cell is a date such as 01/02/2024. With dots, the day always comes first."""
    match = _YEAR_LAST.match(cell.strip()) if isinstance(cell, str) else None
    return match is not None and match[2] != "."


def find_day_first(cells: Iterable[object]) -> bool | None:
    """Whether the day comes first, from the first date that can be read only one way."""
    for cell in filter(needs_day_order, cells):
        as_day_first, as_month_first = _moment(cell, True), _moment(cell, False)
        if (as_day_first is None) != (as_month_first is None):
            return as_month_first is None
    return None


def _moment(cell: object, day_first: bool | None) -> datetime | None:
    if isinstance(cell, datetime):
        return cell
    if isinstance(cell, date):
        return datetime(cell.year, cell.month, cell.day)
    text = str(cell).strip()
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    with suppress(ValueError):
        return datetime.fromisoformat(_as_iso(" ".join(text.split()), day_first))
    return None


def _as_iso(text: str, day_first: bool | None) -> str:
    clock = ""
    if match := _CLOCK.search(text):
        hour, rest, half, zone = match.groups("")
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        text, clock = text[: match.start()], f"T{hours:02}{rest}{zone}"
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = match.groups()
    elif match := _YEAR_LAST.fullmatch(text):
        month, mark, day, year = match.groups()
        if day_first or (mark == "." and day_first is None):
            day, month = month, day
    elif match := _DAY_AND_NAME.fullmatch(text.lower()):
        day, month, year = match.groups()
    elif match := _NAME_AND_DAY.fullmatch(text.lower()):
        month, day, year = match.groups()
    else:
        raise ValueError(text)
    month_number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
    century = "" if len(year) == 4 else "19" if int(year) >= 69 else "20"
    return f"{century}{year}-{month_number:02}-{int(day):02}{clock}"
