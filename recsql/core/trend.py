"""What counts as activity, when "now" is, and how much of each item's activity is recent.

The triggers in `sql/` keep the same counts, and `store/log/trend.py` describes their tables. Days
are numbered from 1970, in UTC.
"""

from dataclasses import dataclass
from time import time
from typing import NamedTuple

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings

DAY = 86_400.0
HALF_LIFE = 7.0  # days; with a shorter one, trends would vary with the day of the week
HALVINGS = 5  # activity more than this many half-lives old is not recent
MOST_REPEATS = 3  # training and splits count at most this many events per user, item and day
_LONGEST_PAUSE = 7  # days from one busy day to the next; any more is an idle gap
_USUAL_DAYS = 28  # a day's people are compared with the mean of this many active days before it
_MOST_PEOPLE = 20  # caps each day in that mean, so that a peak does not make other days look idle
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
    """The events of positive worth, and also the ratings unless they are totals of the log."""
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
    """The end of tomorrow, which allows for time zones. Later times are ignored as mistakes."""
    return (time() // DAY + 2) * DAY


def _dated(ratings: Ratings) -> Activity:
    """The activity from 1970 to the horizon, with each guest's basket counted as a user."""
    rows = _activity(ratings, by_basket=True)
    return rows.select((rows.times >= 0) & (rows.times < horizon()))


def first_each_day(rows: Activity, most: int = 1) -> Mask:
    """Marks each user's first `most` rows for an item in a day.

    A guest's rows and rows with no time are all marked, since they cannot be known to be repeats.
    """
    order = np.lexsort((rows.times, rows.users.astype(np.int64) << 32 | rows.items))
    columns = rows.users[order], rows.items[order], np.floor(rows.times[order] / DAY)
    first = np.ones(len(order), bool)
    first[order[most:]] = np.logical_or.reduce([each[most:] != each[:-most] for each in columns])
    return first | (rows.users == _ANONYMOUS)


def without_repeats(log: Log) -> Log:
    """The positive events, keeping at most `MOST_REPEATS` for each user, item and day."""
    log = log.select(log.worth > 0)
    return log.select(first_each_day(Activity(log.users, log.items, log.times), MOST_REPEATS))


@dataclass(frozen=True, eq=False)
class Clock:
    """A clock that runs only while the shop is busy, and by which activity ages.

    On the real clock, a closure or one stray late order would make all earlier activity look old.

    A day is busy if it had at least half the usual number of people, unless it is the last one and
    had a single person after an idle week. The clock stops at the latest busy day, and skips the
    days between two busy days that are over a week apart.
    """

    now: float  # the time of the latest activity on the latest busy day
    gap_starts: Floats  # of the skipped periods, in order
    gap_lengths: Floats

    def reading(self, times: Floats) -> Floats:
        """The clock's reading at each time: that time, minus the gaps skipped before it."""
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
    """Each item's recent activity: the number of people who acted on it, decayed by age.

    A person is a user or a guest's basket, and counts once for an item in a day. At an age of h + f
    half-lives, with h whole and f a fraction, they count (1 - f/2) / 2**h. That is exponential
    decay, interpolated linearly between halvings.

    Ages are whole days by the `Clock` or, if the half-life is under a week, sevenths of it.
    Activity after the clock's `now` counts 1. Activity that has no time, is past the horizon or is
    `HALVINGS` half-lives old counts 0.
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
    """The ratio of each item's recent activity to what its share of all ratings would predict.

    lift(i) = (recent(i) + prior) / (n(i) * sum(recent) / sum(n) + prior), where n counts ratings
    prior = 1 + 1000 / sum(recent)

    With little recent activity the prior keeps every lift near 1, so a few visits make no trend.
    """
    found = recent(ratings, half_life)
    if not found.any():
        return np.ones(ratings.n_items)
    prior = 1 + _ENOUGH_RECENT / found.sum()
    return (found + prior) / (ratings.item_counts * found.sum() / max(len(ratings), 1) + prior)
