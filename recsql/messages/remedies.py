"""Names options and methods in messages as the caller would type them.

The library words its remedies for Python. Another interface puts its own `Wording` in force.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Wording:
    """How a Python program spells things. A value of `...` is left for the reader to fill in."""

    def option(self, name: str, value: object) -> str:
        return f"{name}=" if value is ... else f"{name}={value!r}"

    def call(self, method: str, *arguments: object, **options: object) -> str:
        given = ["..." if value is ... else repr(value) for value in arguments]
        given += [f"{name}={'...' if v is ... else repr(v)}" for name, v in options.items()]
        return f"{method}({', '.join(given)})"


_PYTHON = Wording()
_in_force = ContextVar("wording", default=_PYTHON)


def option(name: str, value: object = ...) -> str:
    """A keyword of a `Recommender` method: `rating=3`, or on the command line `--rating 3`."""
    return _in_force.get().option(name, value)


def call(method: str, *arguments: object, **options: object) -> str:
    """A `Recommender` method: `train('als')`, or on the command line `recsql train als`."""
    return _in_force.get().call(method, *arguments, **options)


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """Spell the messages that this thread makes within the block in another way."""
    token = _in_force.set(wording)
    try:
        yield
    finally:
        _in_force.reset(token)
