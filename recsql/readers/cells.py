"""What a cell means as a rating or an id. Each distinct cell is judged once."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsql.readers.escape import unescape_cell
from recsql.readers.ids import id_text
from recsql.readers.table import Table, is_empty, quoted

LARGEST_RATING = 1e100  # squared and summed, it still fits a float
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_FLOAT_ID = re.compile(r"-?[0-9]+\.0+")
_TRUTH = {"true": 1.0, "false": 0.0}
_REMEMBERED = 1 << 16


class BadCell(Exception):
    """Why a cell cannot be read."""


def number(cell: Any) -> float | None:
    """The number in a cell, written with a decimal point or comma; None if there is none."""
    if isinstance(cell, str):
        text = cell.strip().replace("−", "-")
        return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
    if not isinstance(cell, Number | np.bool_) or isinstance(cell, complex):
        return None
    try:
        return float(cell)  # type: ignore[arg-type]
    except OverflowError:
        return math.inf


def numbers(cells: Iterable[object]) -> list[float]:
    """The numbers in a column of nothing but numbers and gaps; for any other column, none."""
    values = [number(cell) for cell in cells if not is_empty(cell)]
    return [] if None in values else [v for v in values if v is not None and not math.isnan(v)]


class Floats(dict[object, float]):
    """Reads columns by a rule for one cell. An empty cell gives NaN, and a bad one infinity."""

    def __init__(self, rule: Callable[[Any], float]) -> None:
        self.rule = rule

    def __missing__(self, cell: object) -> float:
        if len(self) > _REMEMBERED:
            self.clear()
        try:
            value = self.rule(cell)
        except BadCell:
            value = math.inf
        self[cell] = value
        return value

    def read(self, cells: Sequence[object]) -> NDArray[np.float64]:
        return np.fromiter(map(self.__getitem__, cells), np.float64, len(cells))

    def problem(self, cell: object) -> str | None:
        try:
            self.rule(cell)
        except BadCell as problem:
            return str(problem)
        return None


def rating_reader(
    table: Table, sample: Iterable[object], missing: Sequence[str], *, nan_is_gap: bool = False
) -> Floats:
    """The reader of a table's ratings. The sample shows which decimal mark the table uses."""
    texts = [cell.strip() for cell in sample if isinstance(cell, str) and number(cell) is not None]
    marks = {
        mark for text in texts if not _GROUPED.fullmatch(text) for mark in ",." if mark in text
    }
    commas_are_decimal = "," in marks or (table.delimiter == ";" and not marks)
    thousands_mark = "." if marks == {","} else None if commas_are_decimal else ","
    gaps = {"", *(str(gap).strip() for gap in missing)}
    gap_values = {number(gap) for gap in gaps} - {None}

    def rating(cell: object) -> float:
        text = "" if cell is None else str(cell).strip()
        value = _TRUTH.get(text.lower(), number(cell))
        if text in gaps or value in gap_values:
            return math.nan
        if value is None or (math.isnan(value) and not nan_is_gap):
            raise BadCell(f"{quoted(cell)} is not a number")
        if abs(value) > LARGEST_RATING:
            raise BadCell(f"{quoted(cell)} is too large for a rating (the limit is 1e100)")
        if isinstance(cell, str) and _GROUPED.fullmatch(text) and text[-4] == thousands_mark:
            whole, rest = text[:-4], text[-3:]
            raise BadCell(f"{quoted(cell)} could be {whole}{rest} or a little over {whole}")
        return value

    return Floats(rating)


def text_problem(text: str, what: str) -> str | None:
    """Why a text cannot be stored, if it cannot."""
    if not text or text.isspace():
        return f"the {what} is empty"
    if text.isprintable():
        return None
    if "\0" in text:
        return f"the {what} holds a NUL byte"
    if re.search("[\ud800-\udfff]", text):
        return f"the {what} {quoted(text)} is not valid text (is --encoding needed?)"
    return None


class Ids(dict[object, int]):
    """Reads a column of ids as positions in `texts()`. A bad id gives -1."""

    def __init__(self, table: Table, role: str) -> None:
        self._delimited = table.delimiter is not None
        self._what = f"{role} id"
        self._texts: list[str] = []

    def __missing__(self, cell: Any) -> int:
        text = cell.strip() if self._delimited else id_text(cell)
        if text_problem(text, self._what):
            return -1
        code = self[cell] = len(self._texts)
        self._texts.append(text)
        return code

    def read(self, cells: Sequence[object]) -> NDArray[np.int32]:
        return np.fromiter(map(self.__getitem__, cells), np.int32, len(cells))

    def problem(self, cell: object) -> str | None:
        return text_problem(id_text(cell), self._what)

    def texts(self, used: NDArray[np.int32]) -> list[str]:
        """The id at each position, given the positions that good rows use. Ids may repeat."""
        if not self._delimited:
            return self._texts
        # A data frame writes whole numbers as 7.0 once their column has had a gap.
        if all(
            _FLOAT_ID.fullmatch(self._texts[code]) for code in np.flatnonzero(np.bincount(used))
        ):
            return [text.partition(".")[0] for text in self._texts]
        return [unescape_cell(text) if "'" in text else text for text in self._texts]
