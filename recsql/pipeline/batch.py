"""What goes into the pipeline: rankings of items, and the options of a list."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

LONGEST_LIST = 2**31 - 1
DEEPER = 8  # a ranking that a list has used up is fetched again, so many times as deep

Entry = tuple[str, float, str | None, int]
"""An item of a ranking: its id, score, title and support."""


class Ranking(ABC):
    """Ranks items for each list of a batch: by a model, a fallback, or the items' descriptions.

    A list is named by its position in the batch.
    """

    name: str  # what a row shows as its `model`
    baseline: str | None = None  # why an item is here, apart from its `contributions`
    is_batched = False  # whether ranking for all the lists at once is quicker than one at a time

    @abstractmethod
    def best(self, positions: Sequence[int], n: int) -> list[list[Entry]]:
        """The best n items for each of these lists, which are in ascending order."""

    def contributions(self, position: int, item_id: str) -> Mapping[str, float]:
        """How much each of the owner's own items adds to an item's score."""
        return {}


class Reserved(NamedTuple):
    """Places in a list that go to a second ranking, whose scores are on another scale."""

    ranking: Ranking
    has_place: Callable[[int], bool]  # given a place in the list, from 0
    needs_score: bool = False  # whether an item with a score of 0 is refused such a place


@dataclass(frozen=True)
class Batch:
    """Lists that come from the same rankings. Each is for an owner: a user, or an item."""

    owners: Sequence[str | None]  # None for a visitor
    model: Ranking
    fillers: Sequence[Ranking] = ()  # in turn, they fill a list that is short
    stand_ins: Sequence[Ranking] = ()  # the first that has any items replaces an empty list
    reserved: Sequence[Reserved | None] = ()  # by position, if any list has such places
    barred: Mapping[str, Collection[str]] = field(default_factory=dict)  # by owner
    tags_of: Callable[[Sequence[str]], Mapping[str, Collection[str]]] = lambda item_ids: {}


@dataclass(frozen=True)
class Options:
    """What the caller asks of each list."""

    n: int = 10
    offset: int = 0
    only: Collection[str] | None = None
    exclude: Collection[str] = ()
    max_per_tag: int | None = None

    @property
    def depth(self) -> int:
        """How much of a ranking to fetch at first."""
        return min((self.offset + self.n) * (DEEPER if self.max_per_tag else 1), LONGEST_LIST)
