"""Turns a count for each day into the bars of a chart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MOST_BARS = 120
_STRAYS = 0.001  # so small a share of the activity, far from all the rest, is left out
_MONDAY = 4  # the first after day 0


class Activity(NamedTuple):
    unit: str
    bars: list[tuple[str, int]]  # the start of each period, and its count


def in_periods(days: Sequence[tuple[int, int]]) -> Activity | None:
    """From rows of a day since 1970 and its count, in order. A period with none has a bar of 0."""
    if not days:
        return None
    numbers, counts = np.array(days).T
    first, last = np.quantile(
        numbers, [_STRAYS, 1 - _STRAYS], weights=counts, method="inverted_cdf"
    )
    kept = abs(numbers - (first + last) / 2) <= max(last - first, MOST_BARS)
    dates, counts = numbers[kept].astype("datetime64[D]"), counts[kept]
    starts = {
        "day": (dates, 1),
        "week": (dates - (numbers[kept] - _MONDAY) % 7, 7),
        "month": (dates.astype("datetime64[M]"), 1),
        "year": (dates.astype("datetime64[Y]"), 1),
    }
    for unit, (periods, step) in starts.items():
        places = (periods - periods[0]).astype(int) // step
        if places[-1] < MOST_BARS or unit == "year":
            break
    sums = np.bincount(places, counts).astype(int).tolist()
    return Activity(unit, [(str(periods[0] + step * at), n) for at, n in enumerate(sums)])
