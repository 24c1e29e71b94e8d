"""How long jobs report progress. The library never prints; the caller decides what to show."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a label for the step, the work done so far and the step's total."""


def silent(label: str, done: int, total: int) -> None:
    """Report nothing."""
