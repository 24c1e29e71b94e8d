"""Unix times, whatever their unit."""

from typing import Any, TypeVar

Times = TypeVar("Times")


def in_seconds(times: Times) -> Times:
    """Converts a Unix time, or an array of them, to seconds.

    1e11 seconds would be the year 5138, so a larger value must be in a finer unit.
    """
    scaled: Any = times
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        scaled = scaled / (1 + 999 * (abs(scaled) >= 1e11))
    return scaled
