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
from recsql.readers.packed import Packed, Vocabulary, as_bytes, unpacked
from recsql.readers.table import Cells, Table, is_empty, quoted

_LARGEST_RATING = 1e100  # squared and summed, it still fits a float
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_FLOAT_ID = re.compile(r"-?[0-9]+\.0+")
_PLAIN_DIGITS = str.maketrans("０１２３４５６７８９．−－", "0123456789.--")
_SAYS_UNRATED = {"na", "n/a", "null", "none", "\\n", "-", "?"}
_TRUTH = {"true": 1.0, "false": 0.0}
_REMEMBERED = 1 << 16
_PACKED = 1 << 30  # where the codes of packed ids start


class BadCell(Exception):
    """Why a cell cannot be read."""


def number(cell: Any) -> float | None:
    """The number in a cell, written with a decimal point or comma; None if there is none."""
    if isinstance(cell, str):
        text = cell.strip().translate(_PLAIN_DIGITS)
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


class _Memo(dict[Any, Any]):
    """A function's results. Looking one up is several times as fast as a call through a cache."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        value = self[key] = self._function(key)
        return value


class Floats:
    """Reads columns by a rule for one cell. An empty cell gives NaN, and a bad one infinity."""

    def __init__(self, rule: Callable[[Any], float]) -> None:
        self._rule = rule
        self._values = _Memo(self._value)

    def read(self, cells: Cells) -> NDArray[np.float64]:
        if not isinstance(cells, list):
            vocabulary = Vocabulary()
            positions = vocabulary.encode(cells)
            return self.read(unpacked(vocabulary.cells)).take(positions)
        if len(self._values) > _REMEMBERED:
            self._values.clear()
        return np.fromiter(map(self._values.__getitem__, cells), np.float64, len(cells))

    def _value(self, cell: object) -> float:
        try:
            return self._rule(cell)
        except BadCell:
            return math.inf

    def problem(self, cell: object) -> str | None:
        try:
            self._rule(cell)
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
    thousands_mark = "," if not commas_are_decimal else None if "." in marks else "."
    gaps = {"", *(str(gap).strip() for gap in missing)}
    gap_values = {number(gap) for gap in gaps} - {None}

    def rating(cell: object) -> float:
        text = "" if cell is None else str(cell).strip()
        value = _TRUTH.get(text.lower(), number(cell))
        if text in gaps or value in gap_values:
            return math.nan
        if text.lower() in _SAYS_UNRATED:
            raise BadCell(f"{quoted(cell)} is not a number (if it means unrated, see --missing)")
        if value is None or (math.isnan(value) and not nan_is_gap):
            raise BadCell(f"{quoted(cell)} is not a number")
        if math.isinf(value) and isinstance(cell, float):
            raise BadCell(f"{quoted(cell)} is not a finite number")
        if abs(value) > _LARGEST_RATING:
            raise BadCell(f"{quoted(cell)} is too large for a rating (the limit is 1e100)")
        if isinstance(cell, str) and _GROUPED.fullmatch(text) and text[-4] == thousands_mark:
            whole, rest = text[:-4], text[-3:]
            raise BadCell(f"{quoted(cell)} could be {whole}{rest} or {whole}.{rest}")
        return value

    return Floats(rating)


def are_floats(ids: Iterable[str]) -> bool:
    """Whether all ids are like 7.0, as a data frame writes 7 once its column has had a gap."""
    return all(map(_FLOAT_ID.fullmatch, ids))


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


class Ids:
    """Reads a column of ids as codes, which `finish` gives the texts of. A bad id gives -1."""

    def __init__(self, table: Table, role: str, *, allow_blank: bool = False) -> None:
        self._allow_blank = allow_blank and table.delimiter is None
        self._delimited = table.delimiter is not None
        self._what = f"{role} id"
        self._codes = _Memo(self._new_code)
        self._texts: list[str] = []
        self._vocabulary = Vocabulary()

    def read(self, cells: Cells) -> NDArray[np.int32]:
        if isinstance(cells, list):
            return np.fromiter(map(self._codes.__getitem__, cells), np.int32, len(cells))
        return self._read_packed(cells)

    def problem(self, cell: object) -> str | None:
        text = id_text(cell)
        return None if self._allow_blank and text.isspace() else text_problem(text, self._what)

    def finish(self, codes: NDArray[np.int32]) -> tuple[list[str], NDArray[np.int32]]:
        """The ids, which may repeat, and the position among them of each good row's code."""
        if not self._delimited:
            return self._texts, codes
        order = self._vocabulary.rough_order()
        texts = list(map(str.strip, self._texts + unpacked(self._vocabulary.cells.take(order))))
        positions = np.arange(len(texts), dtype=np.int32)
        positions[len(self._texts) + order] = positions[len(self._texts) :].copy()
        codes = positions[np.where(codes < _PACKED, codes, codes - (_PACKED - len(self._texts)))]
        if are_floats(texts[code] for code in codes):
            return [text.partition(".")[0] for text in texts], codes
        return [unescape_cell(text) if "'" in text else text for text in texts], codes

    def _new_code(self, cell: object) -> int:
        if self.problem(cell):
            return -1
        self._texts.append(id_text(cell))
        return len(self._texts) - 1

    def _read_packed(self, cells: Packed) -> NDArray[np.int32]:
        # Packed cells are valid text with no NUL, so one that starts visibly can have no fault.
        codes = self._vocabulary.encode(cells) + np.int32(_PACKED)
        first = as_bytes(cells)[:, 0]
        doubtful = (first <= ord(" ")) | (first > ord("~"))
        codes[doubtful] = self.read(unpacked(cells[doubtful]))
        return codes
