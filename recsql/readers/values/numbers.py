"""What a cell means as a number, and as a rating."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Number

import numpy as np

from recsql.core.limits import LARGEST_RATING
from recsql.messages.remedies import option
from recsql.readers.messages import advice, quoted
from recsql.readers.table import Table, filled
from recsql.readers.values.reader import BadCell, Reader

_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN_DIGITS = str.maketrans("０１２３４５６７８９．−－,", "0123456789.--.")
_SAYS_UNRATED = {"na", "n/a", "null", "none", "\\n", "-", "?"}
_TRUTH = {"true": 1.0, "false": 0.0}


def number(cell: object) -> float | None:
    """The number in a cell, written with a decimal point or comma; None if there is none."""
    if isinstance(cell, str):
        text = cell.strip().translate(_PLAIN_DIGITS)
        return float(text) if _NUMBER.fullmatch(text) else None
    if not isinstance(cell, Number | np.bool_) or isinstance(cell, complex):
        return None
    try:
        return float(cell)  # type: ignore[arg-type]
    except OverflowError:
        return math.inf


def is_number(cell: object) -> bool:
    return number(cell) is not None


def numbers(cells: Iterable[object]) -> list[float]:
    """The numbers in a column of nothing but numbers and gaps; for any other column, none."""
    values = list(map(number, filled(cells)))
    return [] if None in values else [v for v in values if v is not None and not math.isnan(v)]


def counts_up(cells: Sequence[object]) -> bool:
    """Whether cells run 0, 1, 2... or 1, 2, 3..."""
    values = numbers(cells)
    return len(values) > 1 and any(values == list(range(n, n + len(cells))) for n in (0, 1))


def rating_reader(
    table: Table, sample: Iterable[object], missing: Sequence[str], *, nan_is_gap: bool = False
) -> Reader:
    """The reader of a table's ratings. The sample shows which decimal mark the table uses."""
    texts = [cell.strip() for cell in set(sample) if isinstance(cell, str) and is_number(cell)]
    marks = set("".join(text for text in texts if not _GROUPED.fullmatch(text))) & set(",.")
    commas_are_decimal = "," in marks or (table.delimiter == ";" and not marks)
    thousands_mark = "," if not commas_are_decimal else None if "." in marks else "."
    gaps = {"", *(str(gap).strip() for gap in missing)}
    gap_values = {number(gap) for gap in gaps} - {None}

    def rating(cell: object) -> float:
        text = "" if cell is None else str(cell).strip()
        value = _TRUTH.get(text.lower(), number(cell))
        if text in gaps or value in gap_values:
            return math.nan
        if text.lower() in _SAYS_UNRATED:
            hint = advice(f" (if it means unrated, see {option('missing')})", "")
            raise BadCell(f"{quoted(cell)} is not a number{hint}")
        if value is None or (math.isnan(value) and not nan_is_gap):
            raise BadCell(f"{quoted(cell)} is not a number")
        if math.isinf(value) and isinstance(cell, float):
            raise BadCell(f"{quoted(cell)} is not a finite number")
        if abs(value) > LARGEST_RATING:
            raise BadCell(f"{quoted(cell)} is too large for a rating (the limit is 1e100)")
        if isinstance(cell, str) and _GROUPED.fullmatch(text) and text[-4] == thousands_mark:
            whole, rest = text[:-4], text[-3:]
            raise BadCell(f"{quoted(cell)} could be {whole}{rest} or {whole}.{rest}")
        return value

    return Reader(rating)


def amount_reader(table: Table, sample: Iterable[object], gaps: Sequence[str]) -> Reader:
    """Amounts are read as ratings are, and (2) and 2- are an accountant's -2."""
    rule = rating_reader(table, sample, gaps, nan_is_gap=True).rule

    def amount(cell: object) -> float:
        owed = (
            re.fullmatch(r"\s*(?:\((\d.*)\)|(\d.*)-)\s*", cell) if isinstance(cell, str) else None
        )
        return -rule(owed[1] or owed[2]) if owed else rule(cell)

    return Reader(amount)
