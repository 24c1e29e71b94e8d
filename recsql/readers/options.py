"""What to read, and how."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any, Protocol


class DataFrame(Protocol):
    """A pandas or polars data frame. Neither library is ever imported."""

    @property
    def columns(self) -> Any: ...


Source = str | PathLike[str] | DataFrame | Iterable[Any]
"""A path, "-" for stdin, a database URL, a data frame, an open file, or tuples or dicts."""

NameOrNumber = str | int
"""A column's name, or its number from 1."""


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the option of the same name. What is not set is worked out."""

    user: NameOrNumber | None = None
    item: NameOrNumber | None = None
    rating: NameOrNumber | None = None
    time: NameOrNumber | None = None
    events: bool = False  # read a log, whatever the columns; each of the next five implies it
    kind: NameOrNumber | None = None
    amount: NameOrNumber | None = None
    basket: NameOrNumber | None = None
    title: NameOrNumber | None = None
    id: NameOrNumber | None = None  # of the event
    tags: tuple[NameOrNumber, ...] = ()  # these two are for a catalogue
    available: NameOrNumber | None = None
    delimiter: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    wide: bool = False
    items_in_rows: bool = False  # implies `wide`
    drop: tuple[NameOrNumber, ...] = ()
    missing: tuple[str, ...] = ()  # ratings that mean unrated; in a log, users that mean a guest
    day_first: bool | None = None  # how to read a date such as 01/02/2024
    as_user: str | None = None
    query: str | None = None
    skip_bad_rows: bool = False
