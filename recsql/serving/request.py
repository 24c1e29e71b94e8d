"""What is asked for, and what a scorer hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from recsql.store import Entry, Filter, Subject


@dataclass(frozen=True)
class Request:
    subject: Subject | None  # None asks for every user's list
    n: int = 10
    model: str | None = None  # None leaves it to the user's arm, or the default
    wanted: Filter = Filter()
    fallback: str | None = None  # what fills short lists


class Scored(NamedTuple):
    """One user's best items, with the means to get those of a fallback under the same filter."""

    user_id: str | None
    model: str
    entries: list[Entry]
    by_fallback: Callable[[str], list[Entry]]
