"""What the API returns. Ids are always text."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

ListJob = Literal["ranking", "cart", "next", "again"]
Job = Literal[ListJob, "rating"]
"""What a model is asked to do: a user's list, what goes with a cart or an item, the next step of a
visit, what to buy again, or a predicted rating."""


class Rating(NamedTuple):
    user_id: str
    item_id: str
    rating: float
    rated_at: float | None  # Unix seconds


class Event(NamedTuple):
    user_id: str | None  # None for a guest
    item_id: str | None
    acted_at: float | None  # Unix seconds
    kind: str | None
    amount: float | None  # negative for a return
    basket_id: str | None
    event_id: str | None = None  # writing the same id again replaces the event


class Recommendation(NamedTuple):
    user_id: str | None  # None for a visitor
    rank: int
    item_id: str
    score: float
    title: str | None
    model: str
    support: int  # how much evidence stands behind the score
    fallback: bool = False  # True if it only fills the list; `model` then says by what
    because: str | None = None  # if asked for, the user's own item that put it there, if one did
    because_title: str | None = None
    reason: str | None = None  # if asked for: history, trending, popular or new


def list_keys(why: bool) -> tuple[str, ...]:
    """The fields of a `Recommendation` that the command line and the HTTP API give."""
    return (*Recommendation._fields[:6], *["because", "reason"] * why)


class Prediction(NamedTuple):
    user_id: str
    item_id: str
    score: float | None  # None if the model has nothing to go on


class Neighbor(NamedTuple):
    item_id: str
    rank: int
    other_id: str
    similarity: float
    co_raters: int
    title: str | None
    model: str


class Prospect(NamedTuple):
    """A user who may want an item."""

    item_id: str
    rank: int
    user_id: str
    score: float
    model: str


class Term(NamedTuple):
    """One part of a score. The contributions of a score's terms add up to it."""

    kind: (
        str  # rating, neighbor, mean, user bias, item bias, factors, intercept, trend or own events
    )
    contribution: float
    model: str  # in a blend, the member's algorithm
    source_id: str | None = None  # the rated item, or the neighbor
    title: str | None = None
    rating: float | None = None
    weight: float | None = None
    co_raters: int | None = None


class StoredModel(NamedTuple):
    name: str
    default: bool
    shape: str
    changes_since: int  # ratings written or deleted since it was trained
    trained_on: int | None  # ratings
    trained_at: str | None  # UTC
    seed: int | None
    spec: str
    stale: bool = False  # whether a rating, event, title or tag has changed since
    jobs: str | None = None  # those that it does, separated by spaces


class Refreshed(NamedTuple):
    """What became of a stale model."""

    name: str
    outcome: Literal["trained", "failed", "under test", "changed meanwhile"]
    error: str | None = None


class Status(NamedTuple):
    path: str
    bytes: int
    ratings: int
    users: int
    items: int
    lowest: float | None
    highest: float | None
    titles: int
    pairs: int | None  # None if they are not stored; with `neighbors`, each side counts apart
    max_pairs: int
    model: str
    models: int
    experiment: str | None
    automatic: bool  # whether `model` serves because none was chosen
    predictor: str  # the model that `predict` uses
    events: int
    totalled: bool  # whether the ratings are the totals of the events
    unfamiliar: str | None  # the kinds of event that have no weight, and so count for nothing
    hidden: int  # items
    neighbors: int | None  # the pairs that each item keeps; None unless only the strongest are
    crawlers: str | None  # the users with so many items that models do not learn from them
    cart_model: str  # the model for carts and for `similar`
    next_model: str  # for the next step of a visit
    again_model: str | None  # for buying again; None if purchases are listed by how often


class Table(NamedTuple):
    """The result of ad-hoc SQL."""

    columns: list[str]
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True)
class ImportSummary:
    added: int
    changed: int
    unchanged: int
    older: int  # left out because the stored rating is later
    removed: int
    repeated: int  # rows that gave way to a later one for the same pair
    skipped: int  # bad rows
    notes: list[str]
    model: str = ""  # the one that serves lists now
    automatic: bool = True  # whether that is because none was chosen
    events: int = 0  # from a log: those that were new
    guest_events: int = 0  # of those
    known_events: int = 0  # left out, because the file or another source had them
    titles: int = 0
    changed_events: int = 0  # stored ones that the import replaced
    removed_events: int = 0
    left_out: int = 0  # rows of users or items that were erased, or from before a prune


@dataclass(frozen=True)
class ItemsSummary:
    titles: int
    tags: int
    notes: list[str]
    hidden: int = 0  # of the file's items, those that it says are not available


class Moved(NamedTuple):
    """What the old id of a merge had."""

    ratings: int
    events: int


@dataclass(frozen=True)
class RebuildSummary:
    pairs: int | None  # as in `Status`
    engine: str | None
    notes: list[str]


@dataclass(frozen=True)
class PublishSummary:
    database: str  # its URL, without credentials or parameters
    model: str
    recommendations: int  # rows of each table
    similar: int
    trending: int
