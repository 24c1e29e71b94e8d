"""The text of an id."""

from numbers import Number
from typing import Any


def id_text(value: object) -> str:
    """Text is kept exactly, and a whole number has no decimals: 7 and 7.0 are both "7".

    What cannot be an id (None, NaN, infinity, a list) gives "", which no id may be.
    """
    if isinstance(value, str):
        return str.__str__(value)  # a plain str, also from NumPy's subclass or an enum
    if value is None or isinstance(value, tuple | list | dict | set):
        return ""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Number):
        return _number_text(value)
    return str(value)


def _number_text(number: Any) -> str:
    try:
        whole = int(number)
    except (ValueError, OverflowError, TypeError):
        return ""
    return str(whole if whole == number else number)
