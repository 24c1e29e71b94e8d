"""What the readers' tests share."""

from pathlib import Path

import pytest

from recsql import readers
from recsql.errors import RecsqlError
from recsql.readers import ReadOptions

INPUTS = Path(__file__).parents[1] / "inputs"


def read(*sources, titles=None, **options):
    return readers.read(sources, ReadOptions(**options), lambda: titles or {})


def _by_pair(result, column):
    pairs = zip(result.users, result.items, strict=True)
    keys = [(result.user_ids[user], result.item_ids[item]) for user, item in pairs]
    return dict(zip(keys, column.tolist(), strict=True))


def ratings(*sources, **options):
    """{(user, item): rating}"""
    result = read(*sources, **options)
    return _by_pair(result, result.values)


def times(*sources, **options):
    """{(user, item): time or None}"""
    result = read(*sources, **options)
    return {pair: t if t == t else None for pair, t in _by_pair(result, result.times).items()}


def events(*sources, fields="users items", **options):
    """A tuple for each event of a log, with None for a gap."""
    log = read(*sources, **options)

    def cells(column):
        if isinstance(column, tuple):
            return [None if code < 0 else column.texts[code] for code in column.codes]
        return [value if value == value else None for value in column.tolist()]

    return list(zip(*(cells(getattr(log, field)) for field in fields.split()), strict=True))


def refusal(*sources, **options):
    with pytest.raises(RecsqlError) as caught:
        read(*sources, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def example():
    """The 35 ratings that most files in tests/inputs hold."""
    lines = (INPUTS / "contest.txt").read_text().splitlines()[1:36]
    return {(user, item): float(rating) for user, item, rating in map(str.split, lines)}
