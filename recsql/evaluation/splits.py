"""Ways to divide ratings into a part to train on and a part to test on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recsql.algorithms import check_seed
from recsql.core.dataset import Dataset
from recsql.core.ratings import Mask, Ratings
from recsql.errors import InputError
from recsql.evaluation.results import Liked
from recsql.remedies import option

DEFAULT_FOLDS = 5
DEFAULT_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Split:
    """A training part and a test part over the same users and items."""

    train: Dataset
    test: Ratings
    liked: Liked  # the least rating that makes a test item relevant

    @classmethod
    def of(cls, ratings: Dataset, test: Mask, liked: Liked | None = None) -> Split:
        """Hold out the ratings that `test` marks. By default `liked` follows the training scale."""
        if test.all() or not test.any():
            raise InputError(
                f"The split leaves no ratings to {'train' if test.any() else 'test'} on. "
                "Import more ratings or choose another split."
            )
        train = ratings.select(~test)
        return cls(train, ratings.select(test), default_liked(train) if liked is None else liked)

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


def held_out(
    ratings: Ratings,
    *,
    test: Mask | None = None,
    folds: int | None = None,
    holdout: float | None = None,
    by_time: bool = False,
    seed: int = 0,
) -> list[Mask]:
    """The test ratings of each round of an evaluation. With no option, five folds."""
    ways = {
        "test": test is not None,
        "folds": folds is not None,
        "by_time" if by_time else "holdout": by_time or holdout is not None,
    }
    chosen = [option(name) for name, given in ways.items() if given]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} are different ways to split. Give one of them.")
    if holdout is not None and not 0 < holdout < 1:
        raise InputError(f"{option('holdout', holdout)} is not a share. Give one between 0 and 1.")
    check_seed(seed)
    if not len(ratings):
        raise InputError("There are no ratings to evaluate on. Import some first.")
    if test is not None:
        return [test]
    if by_time:
        return [latest(ratings, holdout or DEFAULT_SHARE)]
    if holdout is not None:
        return [per_user(ratings, holdout, seed)]
    return k_fold(ratings, DEFAULT_FOLDS if folds is None else folds, seed)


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


def latest(ratings: Ratings, share: float) -> Mask:
    """The latest share of the dated ratings. Ratings made at the same instant stay together."""
    times = np.empty(0) if ratings.times is None else ratings.times
    dated = np.sort(times[~np.isnan(times)])
    if not len(dated) or dated[0] == dated[-1]:
        raise InputError(
            f"{option('by_time', True)} needs ratings made at different times. "
            f"Import them with a time column, or use {option('folds', DEFAULT_FOLDS)}."
        )
    cut = dated[-max(round(len(dated) * share), 1)]
    return times > cut if cut == dated[0] else times >= cut
