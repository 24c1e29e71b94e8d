"""Text cells that survive a spreadsheet and come back from a delimited file unchanged."""

import re

# A spreadsheet runs a cell that starts with one of = + - @, and the reader trims spaces and takes
# 7.0 for 7. An apostrophe shields all three. Text that already looks shielded gets one more, which
# is what makes the inverse exact.
_FRAGILE_START = re.compile(r"'*(?:[=+\-@＝＋－＠\s\ufeff]|[0-9]+\.0+\Z)")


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
