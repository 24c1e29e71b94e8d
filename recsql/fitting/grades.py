"""Ratings on any scale, turned into the grades and levels that models train on."""

from typing import Annotated

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Indices
from recsql.core.shapes import Grading
from recsql.fitting.settings import Bounds

Grade = Annotated[float, Bounds(-1, 1)]

_GRADES = 20
_RARE_LEVEL = 0.001  # of all the ratings
_OUTLIER = 6.0  # standard deviations
_SAFE_EXPONENT = 100


def levels_of(values: Floats, most: int) -> tuple[Floats, Indices]:
    """The lowest rating of each of up to `most` levels, and the level of each rating.

    Each distinct rating is a level if there are few; otherwise levels are about equally full.
    """
    lows = np.unique(values)
    if len(lows) > most:
        lows = np.unique(np.quantile(values, np.arange(most) / most, method="lower"))
    return lows, (np.searchsorted(lows, values, side="right") - 1).astype(np.int32)


def level_means(values: Floats, levels: Indices) -> Floats:
    """The rating that stands for each level."""
    return np.bincount(levels, values) / np.bincount(levels)


def step_grading(lows: Floats, grades: Floats) -> Grading:
    """The grading that gives one grade to each level."""
    return Grading(np.append(-np.inf, lows[1:]), grades, np.zeros(len(lows)))


def are_counts(ratings: Dataset) -> bool:
    """Whether these are totals, or look like plays: never negative, and mostly far from the top."""
    if ratings.totalled:
        return True
    values = ratings.values
    low, high = values.min(), values.max()
    return bool(low >= 0 and high > 10 and np.median(values) - low < (high - low) / 10)


def interest(ratings: Dataset, lowest: float) -> Grading:
    """Grades from `lowest` up to 1 that follow a rating's rank among all the ratings.

    Ranks make stars, thumbs and signed scales alike. The smallest count still shows interest, so
    counts start halfway from `lowest` to 1. Where all ratings are equal, each is a like.
    """
    lows, levels = levels_of(ratings.values, _GRADES)
    sizes = np.bincount(levels)
    ranks = np.cumsum(sizes) - sizes / 2
    if are_counts(ratings):
        lowest = (lowest + 1) / 2
    # The ends are common levels, or one view among a shop's purchases would shift every grade.
    common = ranks[sizes >= _RARE_LEVEL * sizes.sum()]
    ends = common[[0, -1]]
    grades = np.interp(ranks, ends, [lowest, 1.0]) if len(common) > 1 else np.ones(len(lows))
    return step_grading(lows, grades)


def standardized(values: Floats) -> tuple[Floats, float, float]:
    """(values - mean) / unit, with that mean and unit, so that one setting suits every scale.

    The unit is the standard deviation, or 1 if there is none. Outliers are cut back, so that one
    huge play count cannot throw training off.
    """
    mean, unit = float(values.mean()), float(values.std())
    if unit == 0 or np.ptp(values) == 0:
        unit = 1.0
    return np.clip((values - mean) / unit, -_OUTLIER, _OUTLIER), mean, unit


def safe_unit(values: Floats) -> float:
    """What to divide by so that the fourth power of the largest value is neither infinite nor 0.

    It is 1 for all but extreme values, and always a power of two, which divides without rounding.
    """
    exponent = np.frexp(np.abs(values).max(initial=0))[1]
    return 2.0 ** int(exponent - np.clip(exponent, -_SAFE_EXPONENT, _SAFE_EXPONENT))
