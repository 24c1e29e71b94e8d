"""What counts as activity, when "now" is, and how much of each item's activity is recent.

The triggers in `sql/` keep the same counts, and `store/trend.py` describes their tables. Days are
numbered from 1970, in UTC.
"""

from dataclasses import dataclass
from time import time
from typing import NamedTuple

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings

DAY = 86_400.0
HALF_LIFE = 7.0  # days; a shorter one follows the days of the week
HALVINGS = 5  # anything older is not recent
MOST_REPEATS = 3  # how many of a user's events on one item in a day training and splits count
_LONGEST_PAUSE = 7  # days from one busy day to the next; any more is an idle gap
_USUAL_DAYS = 28  # a day's people are compared with the mean of this many active days before it
_MOST_PEOPLE = 20  # that one day adds to that mean, so that a peak does not make the rest idle
_ENOUGH_RECENT = 1000.0
_ANONYMOUS = -1  # the person who stands for every guest with no basket


class Activity(NamedTuple):
    """A row for each time that someone showed interest in an item."""

    users: Indices  # -1 for a guest
    items: Indices
    times: Floats  # NaN where a row has none

    def select(self, keep: Mask) -> "Activity":
        return Activity(self.users[keep], self.items[keep], self.times[keep])


def activity(ratings: Ratings) -> Activity:
    """The events of positive worth and, unless they are those events' totals, the ratings."""
    return _activity(ratings, by_basket=False)


def _activity(ratings: Ratings, by_basket: bool) -> Activity:
    """With `by_basket`, each guest's basket counts as a user, with a number from -2 down."""
    rated = Activity(ratings.users, ratings.items, ratings.stamps)
    if not isinstance(ratings, Dataset):
        return rated
    log, positive = ratings.log, ratings.log.worth > 0
    users = np.where(log.users < 0, -2 - log.baskets, log.users) if by_basket else log.users
    logged = Activity(users[positive], log.items[positive], log.times[positive])
    if ratings.totalled:
        return logged
    return Activity(
        np.append(logged.users, rated.users),
        np.append(logged.items, rated.items),
        np.append(logged.times, rated.times),
    )


def horizon() -> float:
    """The end of tomorrow. That allows for time zones, and any time from then on is a mistake."""
    return (time() // DAY + 2) * DAY


def _dated(ratings: Ratings) -> Activity:
    """The activity from 1970 to the horizon, by person."""
    rows = _activity(ratings, by_basket=True)
    return rows.select((rows.times >= 0) & (rows.times < horizon()))


def first_each_day(rows: Activity, most: int = 1) -> Mask:
    """Marks each user's first `most` rows for an item in a day.

    Every row is marked that cannot be told to be a repeat: a guest's, or one with no time.
    """
    order = np.lexsort((rows.times, rows.users.astype(np.int64) << 32 | rows.items))
    columns = rows.users[order], rows.items[order], np.floor(rows.times[order] / DAY)
    first = np.ones(len(order), bool)
    first[order[most:]] = np.logical_or.reduce([each[most:] != each[:-most] for each in columns])
    return first | (rows.users == _ANONYMOUS)


def without_repeats(log: Log) -> Log:
    """The positive events, less those past a user's first few on an item in a day."""
    log = log.select(log.worth > 0)
    return log.select(first_each_day(Activity(log.users, log.items, log.times), MOST_REPEATS))


@dataclass(frozen=True, eq=False)
class Clock:
    """Time that passes only while people come, so that a stray order or a closure ages nothing.

    A day is busy if it had at least half the usual number of people, unless it is the last one and
    had a single person after an idle week. The clock stops at the latest busy day, and skips the
    days between two busy days that are over a week apart.
    """

    now: float  # the time of the latest activity on the latest busy day
    gap_starts: Floats  # of the skipped periods, in order
    gap_lengths: Floats

    def reading(self, times: Floats) -> Floats:
        """The clock at these times: each of them, less all that was skipped before it."""
        starts, lengths = np.append(-np.inf, self.gap_starts), np.append(0, self.gap_lengths)
        gap = np.searchsorted(starts, times, side="right") - 1
        skipped_earlier = (np.cumsum(lengths) - lengths)[gap]
        return times - skipped_earlier - np.minimum(times - starts[gap], lengths[gap])

    def times_ago(self, seconds: Floats) -> Floats:
        """The times that are this long before now, by this clock."""
        readings = self.reading(np.array([self.now])) - seconds
        gaps_before = np.searchsorted(self.reading(self.gap_starts), readings)
        return readings + np.append(0, np.cumsum(self.gap_lengths))[gaps_before]


def clock(ratings: Ratings) -> Clock | None:
    """None if the activity has no times."""
    return _clock(_dated(ratings))


def now(ratings: Ratings) -> float | None:
    """The time of the latest activity on the latest busy day. None if the activity has no times."""
    found = clock(ratings)
    return None if found is None else found.now


def people_by_day(days: Offsets, people: Indices) -> Offsets:
    """How many different people the rows have on each day from day 0."""
    visits = np.sort(days << 32 | people.view(np.uint32))
    return np.bincount(visits[np.diff(visits, prepend=-1) != 0] >> 32)


def _clock(rows: Activity) -> Clock | None:
    if not len(rows.times):
        return None
    days = rows.times.astype(np.int64) // int(DAY)
    people = people_by_day(days, rows.users)
    active = np.flatnonzero(people)
    sums = np.append(0, np.cumsum(np.minimum(people[active], _MOST_PEOPLE)))
    last = np.arange(len(active))
    first = np.maximum(last - _USUAL_DAYS, 0)
    busy = active[2 * people[active] * (last - first) >= sums[last] - sums[first]]
    if people[-1] == 1 and len(active) > 1 and active[-1] - active[-2] > _LONGEST_PAUSE:
        busy = busy[busy < active[-1]]  # even where one person a day is usual
    steps = np.diff(busy)
    idle = steps > _LONGEST_PAUSE
    latest = float(rows.times[days == busy[-1]].max())
    return Clock(latest, (busy[:-1][idle] + 1) * DAY, (steps[idle] - 1) * DAY)


def recent(ratings: Ratings, half_life: float = HALF_LIFE) -> Floats:
    """Each item's people, of whom one that came h + f half-lives ago counts (1 - f/2) / 2**h.

    A user, or a guest's basket, counts once for an item in a day. h is whole and f a fraction: a
    straight line from each halving to the next. Ages are whole days by the `Clock`, or sevenths of
    a half-life that is under a week. What came after now counts 1. What has no time, is past the
    horizon or is `HALVINGS` half-lives old counts nothing.
    """
    rows = _dated(ratings)
    if (found := _clock(rows)) is None:
        return np.zeros(ratings.n_items)
    (oldest,) = found.times_ago(np.array([(HALVINGS * half_life + 2) * DAY]))
    rows = rows.select(rows.times >= oldest // DAY * DAY)
    rows = rows.select(first_each_day(rows))
    tick = min(half_life / HALF_LIFE, 1)  # days
    ticks = found.reading(np.append(rows.times, found.now)) // (tick * DAY)
    halvings, fraction = np.divmod(
        np.maximum(ticks[-1] - ticks[:-1], 0) / max(half_life, HALF_LIFE), 1
    )
    weights = (1 - fraction / 2) * 0.5**halvings * (halvings < HALVINGS)
    return np.bincount(rows.items, weights, ratings.n_items).astype(float)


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
