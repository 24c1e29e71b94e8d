"""Dates as people write them. A time with no zone is UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache

from dateutil import parser, tz

_CLOCK = re.compile(r"[T ,]+(?=\d\d?:\d\d)")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([-/. ])(\d\d?)[-/.,] ?\d\d")
_LONGEST = 60
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))


def seconds_of(cell: object, day_first: bool | None) -> float | None:
    """The Unix time of a date; None if it is not one."""
    text = " ".join(str(cell).split())
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        # dateutil is slow, but days and clock times recur far more often than the two together.
        day_text, *rest = _CLOCK.split(text, maxsplit=1)
        day = _day(day_text, day_first) if len(text) <= _LONGEST else None
        if day is None or (clock := _clock(rest[0]) if rest else time()) is None:
            return None
        moment = datetime.combine(day, clock)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def needs_day_order(cell: object) -> bool:
    """Whether a cell is a date such as 01/02/2024. With dots, the day comes first."""
    match = _YEAR_LAST.match(cell) if isinstance(cell, str) else None
    return match is not None and match[2] != "." and int(match[1]) != int(match[3])


@lru_cache(maxsize=1 << 16)
def _day(text: str, day_first: bool | None) -> date | None:
    match = _YEAR_LAST.match(text)
    day_first = match is not None and (match[2] == "." if day_first is None else day_first)
    with suppress(ValueError, ArithmeticError):
        # dateutil fills in what is absent, and swaps a day and a month that do not fit.
        one, other = (
            parser.parse(text, default=d, dayfirst=day_first, ignoretz=True) for d in _DEFAULTS
        )
        in_order = match is None or one.month == int(match[3 if day_first else 1])
        if one == other and one.time() == time() and in_order:
            return one.date()
    return None


@lru_cache(maxsize=1 << 17)
def _clock(text: str) -> time | None:
    with suppress(ValueError):
        return time.fromisoformat(text)
    # dateutil would read GMT+1 the POSIX way, as an hour behind.
    text = re.sub(r"(UTC|GMT) ?(?=[+-])", "", text)
    with suppress(ValueError, ArithmeticError):
        moment = parser.parse(text, default=_DEFAULTS[0], tzinfos=_zone)
        return moment.timetz() if moment.date() == _DEFAULTS[0].date() else None
    return None


def _zone(name: str | None, offset: int | None) -> tz.tzoffset:
    """A name such as CST stands for several zones."""
    if (name and offset is None) or abs(offset or 0) >= 86400:
        raise ValueError(name)
    return tz.tzoffset(name, offset or 0)
