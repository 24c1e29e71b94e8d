"""Ways to divide a dataset into a part to train on and a part to test on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Floats, Indices, Mask, Ratings
from recsql.core.trend import MOST_REPEATS, Activity, activity, first_each_day
from recsql.errors import InputError
from recsql.evaluation.results import Liked
from recsql.messages.remedies import option


@dataclass(frozen=True, eq=False)
class Split:
    """A training part and a test part over the same users and items."""

    train: Dataset
    test: Ratings
    liked: Liked  # the least rating that makes a test item relevant
    repeats: bool = False  # whether a user's training items can be test items too
    cut: float | None = None  # the time that divides the parts, if one does
    description: str = "the given ratings"  # of the test part

    @classmethod
    def of(cls, ratings: Dataset, test: Mask, liked: Liked | None = None) -> Split:
        """Hold out the ratings that `test` marks, and the events behind them."""
        return cls.between(ratings.without(test), ratings.select(test), liked)

    @classmethod
    def between(
        cls, train: Dataset, test: Ratings, liked: Liked | None = None, repeats: bool = False
    ) -> Split:
        """By default `liked` follows the training scale."""
        if not len(train):
            return cls(train, test, "any")
        if not repeats:
            test = test.select(~train.find(test.users, test.items)[1])
        return cls(train, test, default_liked(train) if liked is None else liked, repeats)

    @cached_property
    def is_relevant(self) -> Mask:
        """Which of the test ratings are relevant."""
        return self.test.values >= (-np.inf if self.liked == "any" else float(self.liked))

    @cached_property
    def relevant(self) -> Ratings:
        return self.test.select(self.is_relevant)

    @cached_property
    def counted(self) -> Mask:
        """The users that ranking metrics average over: those with a relevant item."""
        return self.relevant.user_counts > 0

    @cached_property
    def warm(self) -> Mask:
        """The users with a training rating. No other gets a list."""
        return self.train.user_counts > 0

    @cached_property
    def candidates(self) -> Mask:
        """The items with a training rating. No other is listed."""
        return self.train.item_counts > 0


def default_liked(ratings: Dataset) -> Liked:
    """Any total; else the highest rating within three quarters of the scale, but not its bottom."""
    if ratings.totalled:
        return "any"
    levels = np.unique(ratings.values)
    mark = 0.25 * levels[0] + 0.75 * levels[-1]
    level = int(np.searchsorted(levels, mark + 1e-12 * abs(mark), side="right")) - 1
    return float(levels[min(max(level, 1), len(levels) - 1)])


def k_fold(ratings: Ratings, folds: int, seed: int) -> list[Mask]:
    """Deal the ratings at random into folds of equal size."""
    if not 2 <= folds <= min(len(ratings), 100):
        raise InputError(
            f"{len(ratings):,} ratings cannot make {folds} folds. "
            f"Give {option('folds')} from 2 to 100, and no more than there are ratings."
        )
    fold = np.random.default_rng(seed).permutation(len(ratings)) % folds
    return [fold == number for number in range(folds)]


def per_user(ratings: Ratings, share: float, seed: int) -> Mask:
    """A random share of each user's ratings, but never all of them."""
    rng = np.random.default_rng(seed)
    counts = ratings.user_counts
    # Rounding up or down by chance keeps the share right for users with few ratings.
    quota = np.minimum(np.floor(counts * share + rng.random(ratings.n_users)), counts - 1)
    shuffled = np.argsort(ratings.users + rng.random(len(ratings)) / 2)
    place = np.arange(len(ratings)) - ratings.starts[ratings.users]
    test = np.zeros(len(ratings), bool)
    test[shuffled] = place < quota[ratings.users]
    return test


def history(ratings: Dataset) -> Activity:
    """The rows that a split by time divides: the activity behind totals, or the stars."""
    return activity(ratings if ratings.totalled else replace(ratings, log=Log.empty()))


def cut_for(ratings: Dataset, share: float) -> float | None:
    """The time at which the latest share of the history begins. None unless times differ.

    One visitor's many clicks on an item do not make up that share.
    """
    rows = history(ratings)
    times = rows.times[first_each_day(rows, MOST_REPEATS)] if ratings.totalled else rows.times
    dated = np.sort(times[~np.isnan(times)])
    if not len(dated) or dated[0] == dated[-1]:
        return None
    return float(max(dated[-max(round(len(dated) * share), 1)], dated[dated > dated[0]][0]))


def at_cut(ratings: Dataset, cut: float, liked: Liked | None, repeats: bool) -> Split:
    """Test on all from `cut` on."""
    return replace(_at(ratings, np.full(ratings.n_users + 1, cut), liked, repeats), cut=cut)


def at_last_step(ratings: Dataset, liked: Liked | None, repeats: bool) -> Split:
    """Test on what each user did at their latest instant, if they did anything before it."""
    users, _, times = history(ratings)
    last = np.full(ratings.n_users + 1, np.nan)
    np.fmax.at(last, users, times)
    has_earlier = np.zeros(len(last), bool)
    has_earlier[users[times != last[users]]] = True
    has_earlier[-1] = False
    return _at(ratings, np.where(has_earlier, last, np.inf), liked, repeats)


def _at(ratings: Dataset, cuts: Floats, liked: Liked | None, repeats: bool) -> Split:
    """Cut each user's history at their time in `cuts`, whose last entry is the guests'.

    A log is cut and then totalled, so that an item bought on both sides is on both. What has no
    time is trained on. A user with no training rating is not tested.
    """

    def late(users: Indices, times: Floats) -> Mask:
        return times >= cuts[users]

    log, hidden = ratings.log, late(ratings.log.users, ratings.log.times)
    if ratings.totalled:
        train = ratings.totalling(log.select(~hidden))
        test = ratings.totalling(log.select(hidden & (log.worth > 0)))
    else:
        stars = late(ratings.users, ratings.stamps)
        train = replace(ratings.select(~stars), log=log.select(~hidden))
        test = replace(ratings.select(stars), log=Log.empty())
    return Split.between(train, test.select(train.user_counts[test.users] > 0), liked, repeats)
