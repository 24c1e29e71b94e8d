"""What is asked for, and what a scorer hands back."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from recsql.store import Entry, Filter, Subject

NEW = "new"  # the ranking of new items, by their descriptions
LONGEST_LIST = 2**31 - 1
FURTHER = 8  # how many times as much of a ranking is asked for, when a list has used it up


def description_share(raters: Any, established: float) -> Any:
    """How much an item's description counts: 1 with no raters, falling to 0 at `established`."""
    return (established - raters) / established


@dataclass(frozen=True)
class Request:
    subject: Subject | None  # None asks for every user's list
    n: int = 10
    model: str | None = None  # None leaves it to the user's arm, or the default
    wanted: Filter = Filter()
    fallback: str | None = None  # what fills short lists
    offset: int = 0
    max_per_tag: int | None = None
    new: int = 0  # places among each n
    why: bool = False

    @property
    def depth(self) -> int:
        """How much of a ranking to ask for at first."""
        return min((self.offset + self.n) * (FURTHER if self.max_per_tag else 1), LONGEST_LIST)

    def excluding(self, item_ids: Collection[str]) -> Self:
        exclude = {*self.wanted.exclude, *item_ids} or ()
        return replace(self, wanted=self.wanted._replace(exclude=exclude))


class Ranking(NamedTuple):
    """One user's by a model, under a request's filter."""

    best: Callable[[int], list[Entry]]
    contributions: Callable[[str], dict[str, float]]  # to an item's score, by the user's own items


class Scored(NamedTuple):
    """One user's rankings under a request's filter, however they are worked out."""

    user_id: str | None
    model: str
    best: Callable[[str | None, int], list[Entry]]  # so many: by the model, a fallback or NEW
    contributions: Callable[[str], dict[str, float]]
    turned_down: Collection[str]
