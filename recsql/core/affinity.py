"""The weight of an item pair in `affinity`. `sql/score/affinity_terms.sql` has it in SQL.

`weight` and `is_evidence` use only operators, so they run on NumPy arrays, in Numba and on Spark.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from recsql.core.ratings import Floats, Indices

_FEW_CO_RATINGS = 2000
_DIGIT_LIMITS = 10.0 ** np.arange(2, 19)


class Scale(NamedTuple):
    """The statistics of all ratings that the weight needs. The view `scale` has the same."""

    mean: float
    variance: float  # infinite if all ratings are equal, so that differences have no effect
    few_raters: float  # an item with more raters needs two co-raters for an item pair to count

    @classmethod
    def of(cls, users: Indices, values: Floats) -> Self:
        usual = _without_outliers(values)
        mean, variance = float(usual.mean()), float(usual.var())
        few_raters = _FEW_CO_RATINGS * int(np.count_nonzero(np.bincount(users))) / len(values)
        return cls(mean, variance if variance > 1e-9 * mean * mean else np.inf, few_raters)


def _without_outliers(values: Floats) -> Floats:
    """Groups the values by their number of digits, and drops the groups of outliers.

    Counting up from the commonest group, those are the first rare group and all above it.
    """
    if max(values.max(), -values.min()) < _DIGIT_LIMITS[0]:
        return values
    digits = _DIGIT_LIMITS.searchsorted(abs(values), side="right")
    counts = np.bincount(digits, minlength=len(_DIGIT_LIMITS) + 2)
    is_rare = (4 * counts < min(counts.max(), 80)) & (np.arange(len(counts)) > counts.argmax())
    return values[digits < is_rare.argmax()]


def weight(co_raters: Any, sum_sq_diff: Any, of_source: Any, of_item: Any, variance: float) -> Any:
    """How much having rated one item, the source, adds to the score of another.

    `of_source` and `of_item` are the two items' numbers of raters.
    """
    c = co_raters * 1.0
    overlap = of_source * (c + (of_item - c) * 0.25)
    return c * c * c * c / (overlap * (c + sum_sq_diff / variance) * (c + 10))


def is_evidence(co_raters: Any, of_source: Any, few_raters: float) -> Any:
    """Whether an item pair counts. One co-rater is enough only if the source has few raters."""
    return (co_raters > 1) | (of_source <= few_raters)
