"""Spells the options and methods that a message suggests as its reader would type them.

Library code builds its messages with `option` and `call`, which give Python syntax by default.
Another interface, such as the command line, selects its own `Wording` with `worded`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Wording:
    """Python syntax; subclasses give others. The value `...` is a placeholder for the reader."""

    def option(self, name: str, value: object) -> str:
        return f"{name}=" if value is ... else f"{name}={value!r}"

    def call(self, method: str, *arguments: object, **options: object) -> str:
        given = ["..." if value is ... else repr(value) for value in arguments]
        given += [f"{name}={'...' if v is ... else repr(v)}" for name, v in options.items()]
        return f"{method}({', '.join(given)})"


_PYTHON = Wording()
_current_wording = ContextVar("wording", default=_PYTHON)


def option(name: str, value: object = ...) -> str:
    """A keyword of a `Recommender` method: `rating=3`, or on the command line `--rating 3`."""
    return _current_wording.get().option(name, value)


def call(method: str, *arguments: object, **options: object) -> str:
    """A `Recommender` method: `train('als')`, or on the command line `recsql train als`."""
    return _current_wording.get().call(method, *arguments, **options)


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """Use `wording` for the messages that this thread or async task creates inside the block."""
    token = _current_wording.set(wording)
    try:
        yield
    finally:
        _current_wording.reset(token)
