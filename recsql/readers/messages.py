"""The parts that the readers' errors and notes are made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_takes_options = ContextVar("takes_options", default=True)


@contextmanager
def without_options() -> Iterator[None]:
    """Read for a caller that has none of an import's options, and so must not be told of them."""
    token = _takes_options.set(False)
    try:
        yield
    finally:
        _takes_options.reset(token)


def advice(by_options: str, otherwise: str = "Give it as UTF-8 CSV headed user,item,rating") -> str:
    """A remedy that names options, or for a caller that has none, one that changes the file."""
    return by_options if _takes_options.get() else otherwise


def quoted(cell: object) -> str:
    """A cell as a message shows it: short, on one line, and with no control characters."""
    text = str(cell).strip()
    text = text if len(text) <= 60 else text[:57] + "..."
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text) + '"'


def listed(things: Sequence[object], limit: int = 10) -> str:
    more = f" and {len(things) - limit:,} more" if len(things) > limit else ""
    return ", ".join(map(str, things[:limit])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
