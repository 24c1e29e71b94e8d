"""Which split `evaluate` and `tune` use: the options that choose one, and the default."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from recsql.algorithms import check_seed
from recsql.core.dataset import Dataset
from recsql.core.ratings import Mask, Ratings
from recsql.core.trend import DAY, now
from recsql.errors import InputError
from recsql.evaluation.results import Goal, Liked
from recsql.evaluation.splits import Split, at_cut, at_last_step, cut_for, k_fold, per_user
from recsql.messages.remedies import option

DEFAULT_FOLDS = 5
DEFAULT_SHARE = 0.2

DEFAULT_TIME_SHARES = (0.1, DEFAULT_SHARE)  # a short period is more like a retrained model's
ENOUGH_USERS, _ENOUGH_OF_ALL = 200, 0.25
_LATEST_DATE = 253_402_300_799  # the end of the year 9999


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """What to test on. At most one way may be chosen, though `holdout` can size `by_time`."""

    # Marks among the ratings, a separate part over the same users and items, or a finished split.
    test: Mask | Ratings | Split | None = None
    folds: int | None = None
    holdout: float | None = None  # this share of each user's ratings, at random
    by_time: bool = False  # the latest share of all the history
    cut: float | None = None  # all from this time on, in Unix seconds
    leave_last: bool = False  # what each user did last
    repeats: bool = False  # an item that the user already had can be relevant

    @property
    def is_default(self) -> bool:
        return not self._ways()

    @property
    def follows_time(self) -> bool:
        return self.by_time or self.leave_last or self.cut is not None

    @property
    def rounds(self) -> int:
        return DEFAULT_FOLDS if self.is_default else self.folds or 1

    def settled(self, ratings: Dataset, goal: Goal, liked: Liked | None, seed: int) -> Plan:
        """The same, checked, with any date worked out. If it is still the default, it is random."""
        if isinstance(self.test, Split):
            return Plan(test=self.test, repeats=self.test.repeats)
        self.check(ratings, seed)
        plan = self
        if self.is_default and goal == "ranking":
            plan = self._default_for_lists(ratings, liked)
        elif self.follows_time:
            cut = cut_for(ratings, self.holdout or DEFAULT_SHARE)
            if cut is None:
                raise InputError(
                    f"{self._ways()[0]} needs ratings or events made at different times. "
                    f"Import them with a time column, or use {option('folds', DEFAULT_FOLDS)}."
                )
            plan = Plan(cut=cut, repeats=self.repeats) if self.by_time else self
        if plan.repeats and not plan.follows_time and plan.test is None:
            raise InputError(
                f"{option('repeats', True)} cannot be judged on a random split, which hides every "
                f"trace of an item. Give {option('by_time', True)} or {option('test')}."
            )
        return plan

    def splits(self, ratings: Dataset, liked: Liked | None, seed: int) -> Iterator[Split]:
        """The split of each round of a settled plan, made one at a time."""
        for split, words in self._made(ratings, liked, seed):
            if not len(split.train) or not len(split.test):
                raise InputError(self._nothing_left(split, words))
            yield replace(split, description=words)

    def _made(
        self, ratings: Dataset, liked: Liked | None, seed: int
    ) -> Iterator[tuple[Split, str]]:
        also = ", repeats included" if self.repeats else ""
        if isinstance(self.test, Split):
            yield self.test, self.test.description
        elif isinstance(self.test, Ratings):
            yield Split.between(ratings, self.test, liked, self.repeats), f"the test file{also}"
        elif self.test is not None:
            yield Split.of(ratings, self.test, liked), Split.description
        elif self.cut is not None:
            words = f"all from {date_of(self.cut)} on, for the users known by then{also}"
            yield at_cut(ratings, self.cut, liked, self.repeats), words
        elif self.leave_last:
            yield at_last_step(ratings, liked, self.repeats), f"each user's latest{also}"
        elif self.holdout is not None:
            test = per_user(ratings, self.holdout, seed)
            yield Split.of(ratings, test, liked), random_share(self.holdout)
        else:
            folds = DEFAULT_FOLDS if self.folds is None else self.folds
            for test in k_fold(ratings, folds, seed):
                yield Split.of(ratings, test, liked), f"each of {folds} random folds"

    def _ways(self) -> list[str]:
        given = {
            "test": self.test is not None,
            "folds": self.folds is not None,
            "holdout": self.holdout is not None and not self.by_time,
            "by_time": self.by_time,
            "cut": self.cut is not None,
            "leave_last": self.leave_last,
        }
        return [option(name) for name in given if given[name]]

    def check(self, ratings: Dataset, seed: int) -> None:
        """Refuse options that are out of range, or that contradict each other or the data."""
        check_seed(seed)
        if len(ways := self._ways()) > 1:
            raise InputError(f"{' and '.join(ways)} are different ways to split. Give one of them.")
        if self.holdout is not None and not 0 < self.holdout < 1:
            share = option("holdout", self.holdout)
            raise InputError(f"{share} is not a share. Give one between 0 and 1.")
        if self.cut is not None and not math.isfinite(self.cut):
            raise InputError(f"{option('cut', self.cut)} is not a time. Give a date.")
        if not len(ratings):
            raise InputError("There are no ratings to test on. Import some first.")
        # Buying again is a new event, but the same stars in both parts are the same rating.
        if isinstance(self.test, Ratings) and not ratings.totalled and not self.repeats:
            both = np.flatnonzero(ratings.find(self.test.users, self.test.items)[1])
            if len(both):
                user, item = self.test.users[both[0]], self.test.items[both[0]]
                raise InputError(
                    f"{len(both):,} of the test ratings are also in the database (the first: user "
                    f"{ratings.user_id(user)}, item {ratings.item_id(item)}), so models would "
                    f"train on them. Import only the training part, or use {option('holdout')}."
                )

    def _default_for_lists(self, ratings: Dataset, liked: Liked | None) -> Plan:
        """By date where enough users come back, else each user's latest, else at random."""
        latest = now(ratings)
        if latest is None:
            return self
        # Times that only number each user's steps put no real period after a cut.
        cuts = [cut_for(ratings, share) for share in DEFAULT_TIME_SHARES]
        plans = [replace(self, cut=cut) for cut in cuts if cut is not None and latest - cut >= DAY]
        enough = min(ENOUGH_USERS, _ENOUGH_OF_ALL * np.count_nonzero(ratings.user_counts))
        for plan in [*plans, replace(self, leave_last=True)]:
            split, _ = next(plan._made(ratings, liked, seed=0))
            if np.count_nonzero(split.counted) >= enough:
                return plan
        return self

    def _nothing_left(self, split: Split, words: str) -> str:
        part = "test" if len(split.train) else "train"
        remedy = "Import more ratings or choose another split."
        if self.cut is not None:
            remedy = (
                f"Give {option('cut')} a date that the same users were active on both sides of."
            )
        if part == "test" and split.train.totalled and not self.repeats:
            remedy += f" Items that a user already had count only with {option('repeats', True)}."
        return f"Hiding {words} leaves no ratings to {part} on. {remedy}"


def random_share(share: float) -> str:
    return f"a random {100 * share:g}% of each user's ratings"


def date_of(time: float) -> str:
    """In UTC, and as short as it can be without rounding a second away."""
    moment = np.datetime64(int(np.clip(time, -_LATEST_DATE, _LATEST_DATE)), "s")
    return str(np.datetime_as_string(moment, "auto")).replace("T", " ")
