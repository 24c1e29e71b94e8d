"""A timeout for all the SQL that runs inside a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from recsql.errors import InputError

_limit = ContextVar("limit", default=(inf, inf))  # the timeout in seconds, and when it expires


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """After `seconds`, this thread's SQL stops with an `InputError` and is rolled back."""
    token = _limit.set((seconds, monotonic() + seconds))
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def paused() -> Iterator[None]:
    """Stops the clock, for work that later calls benefit from too, such as loading a model."""
    (seconds, end), began = _limit.get(), monotonic()
    _limit.set((inf, inf))
    try:
        yield
    finally:
        _limit.set((seconds, end + monotonic() - began))


def is_set() -> bool:
    return _limit.get()[0] < inf


def is_past() -> bool:
    return monotonic() > _limit.get()[1]


def overrun() -> InputError:
    """The error to raise when the timeout has expired."""
    return InputError(
        f"It took over {_limit.get()[0]:g} s, and was stopped. Nothing was changed. "
        "Ask for less at once."
    )
