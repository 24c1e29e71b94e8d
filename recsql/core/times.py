"""Unix times, whatever their unit."""

from typing import Any, TypeVar

Times = TypeVar("Times")


def in_seconds(times: Times) -> Times:
    """For a number or an array. 1e11 seconds is the year 5138, so more is in a finer unit."""
    scaled: Any = times
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        scaled = scaled / (1 + 999 * (abs(scaled) >= 1e11))
    return scaled
