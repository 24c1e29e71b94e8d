"""What counts as activity, when "now" is, and how much of each item's activity is recent.

SQL has the same definitions, so they use only arithmetic and what an index on the time can find.
"""

from time import time
from typing import NamedTuple

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Indices, Ratings

DAY = 86_400.0
HALF_LIFE = 7.0  # days; a shorter one follows the days of the week
HALVINGS = 5  # anything older is not recent, which bounds the rows that SQL reads
_MOST_STRAYS, _ROWS_A_STRAY = 9, 20
_ENOUGH_RECENT = 1000.0


class Activity(NamedTuple):
    """A row for each time that someone showed interest in an item."""

    users: Indices  # -1 for a guest
    items: Indices
    times: Floats  # NaN where a row has none


def activity(ratings: Ratings) -> Activity:
    """The events of positive worth and, unless they are those events' totals, the ratings."""
    rated = Activity(ratings.users, ratings.items, ratings.stamps)
    if not isinstance(ratings, Dataset):
        return rated
    log, positive = ratings.log, ratings.log.worth > 0
    logged = Activity(log.users[positive], log.items[positive], log.times[positive])
    if ratings.totalled:
        return logged
    return Activity(
        np.append(logged.users, rated.users),
        np.append(logged.items, rated.items),
        np.append(logged.times, rated.times),
    )


def horizon() -> float:
    """A later time than this is a mistake. The extra day allows for time zones."""
    return time() + DAY


def now(ratings: Ratings) -> float | None:
    """The latest time in the activity, but for a few that may be strays. None if it has no times.

    Of the n times up to the horizon, it is the k-th latest, with k = min(10, 1 + n // 20).
    """
    return _latest(activity(ratings).times)


def _latest(times: Floats) -> float | None:
    times = times[times <= horizon()]
    if not len(times):
        return None
    k = 1 + min(_MOST_STRAYS, len(times) // _ROWS_A_STRAY)
    return float(np.partition(times, -k)[-k])


def recent(ratings: Ratings, half_life: float = HALF_LIFE) -> Floats:
    """Each item's activity, in which a row that is h + f half-lives old counts (1 - f/2) / 2**h.

    h is whole and f a fraction: a straight line from each halving to the next. A row after now
    counts 1. One with no time, past the horizon or `HALVINGS` half-lives old counts nothing.
    """
    _, items, times = activity(ratings)
    if (latest := _latest(times)) is None:
        return np.zeros(ratings.n_items)
    counted = (times > latest - HALVINGS * half_life * DAY) & (times <= horizon())
    halvings, fraction = np.divmod(np.maximum(latest - times[counted], 0) / (half_life * DAY), 1)
    weights = (1 - fraction / 2) / 2**halvings
    return np.bincount(items[counted], weights, ratings.n_items).astype(float)


def lift(ratings: Ratings, half_life: float = HALF_LIFE) -> Floats:
    """How much more recent activity each item has than its share of the ratings would give it.

    lift(i) = (recent(i) + prior) / (n(i) * sum(recent) / sum(n) + prior), where n counts ratings
    prior = 1 + 1000 / sum(recent)

    The less has happened lately, the nearer every lift is to 1: a few visits make no trend.
    """
    found = recent(ratings, half_life)
    if not found.any():
        return np.ones(ratings.n_items)
    prior = 1 + _ENOUGH_RECENT / found.sum()
    return (found + prior) / (ratings.item_counts * found.sum() / max(len(ratings), 1) + prior)
