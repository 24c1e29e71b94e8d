"""Converts ratings on any scale into the values that models train on.

A "level" is a bucket of ratings, such as all the 4-star ones. A "grade" is the number between -1
and 1 that a ranking model uses in place of a rating, where 1 is the strongest interest.
"""

from typing import Annotated

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Indices
from recsql.core.shapes import Grading
from recsql.fitting.settings import Bounds

Grade = Annotated[float, Bounds(-1, 1)]

_MAX_LEVELS = 20
_RARE_LEVEL = 0.001  # a level is rare if it has less than this share of the ratings
_MAX_Z_SCORE = 6.0  # ratings are clipped at this many standard deviations from the mean
_SAFE_EXPONENT = 100


def levels_of(values: Floats, most: int) -> tuple[Floats, Indices]:
    """Bucket the ratings into up to `most` levels.

    Returns the lowest rating in each level, and the level of each rating. If there are few distinct
    ratings, each is a level. Otherwise the levels are quantiles of about equal size.
    """
    lows = np.unique(values)
    if len(lows) > most:
        lows = np.unique(np.quantile(values, np.arange(most) / most, method="lower"))
    return lows, (np.searchsorted(lows, values, side="right") - 1).astype(np.int32)


def level_means(values: Floats, levels: Indices) -> Floats:
    """The mean rating in each level."""
    return np.bincount(levels, values) / np.bincount(levels)


def step_grading(lows: Floats, grades: Floats) -> Grading:
    """A step function: ratings from `lows[i]` up to the next level get `grades[i]`."""
    return Grading(np.append(-np.inf, lows[1:]), grades, np.zeros(len(lows)))


def are_counts(ratings: Dataset) -> bool:
    """Whether the ratings are counts of activity, as opposed to stars.

    They are if they are totals of events, or if they look like play counts: none is negative, the
    largest is over 10, and the median is in the lowest tenth of the range.
    """
    if ratings.totalled:
        return True
    values = ratings.values
    low, high = values.min(), values.max()
    return bool(low >= 0 and high > 10 and np.median(values) - low < (high - low) / 10)


def interest(ratings: Dataset, lowest: float) -> Grading:
    """Maps each rating to a grade from `lowest` to 1, by its rank among all the ratings.

    Using ranks lets the same settings suit stars, thumbs and signed scales. For counts, grades
    start halfway between `lowest` and 1, because even one play shows interest. If all the ratings
    are equal, they are likes, and get a grade of 1.
    """
    lows, levels = levels_of(ratings.values, _MAX_LEVELS)
    sizes = np.bincount(levels)
    ranks = np.cumsum(sizes) - sizes / 2
    if are_counts(ratings):
        lowest = (lowest + 1) / 2
    # Rare levels do not set the ends of the scale. Otherwise a single view in a log of purchases
    # would take the lowest grade, and shift all the others.
    common = ranks[sizes >= _RARE_LEVEL * sizes.sum()]
    ends = common[[0, -1]]
    grades = np.interp(ranks, ends, [lowest, 1.0]) if len(common) > 1 else np.ones(len(lows))
    return step_grading(lows, grades)


def standardized(values: Floats) -> tuple[Floats, float, float]:
    """Returns the z-scores (values - mean) / unit, the mean and the unit.

    Training on z-scores lets the same settings suit every rating scale. The unit is the standard
    deviation, or 1 if all values are equal. Outliers are clipped, so that one huge play count
    cannot make training diverge.
    """
    mean, unit = float(values.mean()), float(values.std())
    if unit == 0 or np.ptp(values) == 0:
        unit = 1.0
    return np.clip((values - mean) / unit, -_MAX_Z_SCORE, _MAX_Z_SCORE), mean, unit


def safe_unit(values: Floats) -> float:
    """A divisor that keeps the fourth power of the largest value from overflowing or underflowing.

    It is 1 unless the values are extreme. It is a power of two, so dividing adds no rounding error.
    """
    exponent = np.frexp(np.abs(values).max(initial=0))[1]
    return 2.0 ** int(exponent - np.clip(exponent, -_SAFE_EXPONENT, _SAFE_EXPONENT))
