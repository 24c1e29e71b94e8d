"""The text of a cell, and how it is shielded to survive a spreadsheet and a delimited file."""

import re
from numbers import Number
from typing import Any

# A spreadsheet runs a cell that starts with one of = + - @, and the reader trims spaces and takes
# 7.0 for 7. An apostrophe shields all three. Text that already looks shielded gets one more, which
# is what makes the inverse exact.
_FRAGILE_START = re.compile(r"'*(?:[=+\-@＝＋－＠\s\ufeff]|[0-9]+\.0+\Z)")


def id_text(value: object) -> str:
    """Text is kept exactly, and a whole number has no decimals: 7 and 7.0 are both "7".

    What cannot be an id (None, NaN, infinity, a list, an error) gives "", which no id may be.
    """
    if isinstance(value, str):
        return str.__str__(value)  # a plain str, also from NumPy's subclass or an enum
    if value is None or isinstance(value, tuple | list | dict | set | Exception):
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


def escape_cell(text: str) -> str:
    """Shield text for a CSV or TSV cell. Ordinary text is left as it is."""
    start = "'" if _FRAGILE_START.match(text) else ""
    end = "'" if _has_fragile_end(text) else ""
    return start + text + end


def unescape_cell(cell: str) -> str:
    """The inverse of `escape_cell`."""
    if cell.endswith("'") and _has_fragile_end(cell):
        cell = cell[:-1]
    if cell.startswith("'") and _FRAGILE_START.match(cell):
        cell = cell[1:]
    return cell


def _has_fragile_end(text: str) -> bool:
    return text.rstrip("'")[-1:].isspace()
