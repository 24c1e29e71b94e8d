"""What a cell means as an id, or as any other text that is stored."""

import math
import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsql.messages.remedies import option
from recsql.readers.messages import advice, quoted
from recsql.readers.table import Cells, Column, Table, as_numpy
from recsql.readers.values.reader import BadCell, Reader, Values
from recsql.readers.values.text import id_text, unescape_cell

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0+)?")
_EXPONENT_FORM = re.compile(r"([1-9])(?:[.,]([0-9]+))?([eE])\+([0-9]{1,3})")
_EXACT_DIGITS = 15  # a float holds any whole number of this many digits
_NOTHING = ("", "\\N", "NULL", "(null)", "(not set)", "<NA>", "N/A", "#N/A")
MAYBE_NOTHING = (
    *("NA", "n/a", "NaN", "nan", "null", "None", "none", "undefined", "-"),
    *("guest", "Guest", "anonymous", "Anonymous", "unknown", "Unknown"),
)


class Texts(Reader):
    """Reads a column of texts as codes, which `finish` gives the texts of. Gaps are NaN.

    A data frame writes the id 7 as 7.0 once its column has a gap. The ".0" is dropped if a text
    file's column holds only whole numbers, since elsewhere "2.0" may be a name. With `serial`, for
    order and event numbers, it is always dropped: otherwise a row that is added to an export could
    change the ids of the rest, and they would be imported twice.
    """

    def __init__(
        self,
        table: Table,
        column: Column,
        noun: str,
        *,
        optional: bool = False,
        serial: bool = False,
        gaps: Collection[str] = (),
    ) -> None:
        super().__init__(self._code, remembered=None)
        self._table, self._column, self._noun, self._optional = table, column, noun, optional
        self._serial, self._gaps = serial, gaps
        self._texts: list[str] = []
        self._in_arrow: list[Any] = []  # each block's distinct cells; their codes are below -1

    def _code(self, cell: object) -> float:
        if self._optional and isinstance(cell, tuple):
            cell = "|".join(cell) + "|"  # a list, as delimited files write it
        text = id_text(cell).strip() if self._table.delimiter else id_text(cell)
        if (text if self._table.is_export else text.strip()) in self._gaps and not isinstance(
            cell, tuple | Exception
        ):
            return math.nan
        may_be_blank = self._optional or (text and self._table.is_export)
        if (text.strip() or not may_be_blank) and (problem := text_problem(text)):
            raise BadCell(f"the {self._noun} {problem}")
        if ("+" in text or isinstance(cell, float)) and not (
            self._optional or self._table.is_export
        ):
            text = self._in_full(cell, text)
        self._texts.append(text)
        return len(self._texts) - 1

    def _in_full(self, cell: object, text: str) -> str:
        """Write out an id such as 1e+05, and reject one whose last digits may have been rounded."""
        is_rounded = isinstance(cell, float) and abs(cell) > 2**53
        if self._table.delimiter and (match := _EXPONENT_FORM.fullmatch(text)):
            digits, length = match[1] + (match[2] or ""), int(match[4]) + 1
            # R writes a small e and leaves out only zeros. Spreadsheets write E, and round.
            is_rounded = length > _EXACT_DIGITS or (match[3] == "E" and len(digits) < length)
            if not is_rounded and len(digits.rstrip("0")) <= length:
                return digits.ljust(length, "0")[:length]
        if is_rounded:
            raise BadCell(
                f"the {self._noun} {quoted(cell)} may have lost digits (export that column as text)"
            )
        return text

    def read(self, cells: Cells) -> Values:
        """A block may have as many ids as rows, so those with no fault stay in Arrow for now."""
        if isinstance(cells, list) or not self._table.delimiter:
            return super().read(cells)
        from pyarrow import compute

        encoded = cells.dictionary_encode()
        words = "|".join(re.sub(r"\W", ".", word) for word in (self._column.name, *self._gaps))
        pattern = rf"^([\pZ\pC]|[0-9.,]+[eE]\+|({words})?\s*$)"
        doubtful = compute.match_substring_regex(encoded.dictionary, pattern)
        codes = -2.0 - sum(map(len, self._in_arrow)) - np.arange(len(doubtful))
        codes[as_numpy(doubtful, "int8") > 0] = super().read(
            encoded.dictionary.filter(doubtful).to_pylist()
        )
        self._in_arrow.append(encoded.dictionary)
        return codes[as_numpy(encoded.indices, "int32")]

    def finish(self, codes: NDArray[np.int32]) -> tuple[list[str], NDArray[np.int32]]:
        """The texts, which may repeat or go unused, and the position among them of each code."""
        # The cache makes a cycle with this reader, which would keep every text until a collection.
        self.value.cache_clear()
        texts, in_arrow, self._texts, self._in_arrow = self._texts, self._in_arrow, [], []
        if in_arrow:
            merged, places = _merged(in_arrow)
            positions = np.concatenate([np.arange(len(texts)), len(texts) + places[::-1], [-1]])
            texts, codes = texts + merged, positions.astype(np.int32)[codes]
        if self._has_float_suffixes(texts, codes):
            texts = list(map(without_float_suffix, texts))
        if not self._table.delimiter:
            return texts, codes
        return [unescape_cell(text) if "'" in text else text for text in texts], codes

    def _has_float_suffixes(self, texts: list[str], codes: NDArray[np.int32]) -> bool:
        """Whether a ".0" at the end of these texts is no part of the id."""
        if self._optional or ".0" not in "".join(texts):  # much faster than testing each text
            return False
        if self._serial and not self._table.is_export:
            return True
        used = (texts[code] for code in np.flatnonzero(np.bincount(codes + 1)[1:]))
        return bool(self._table.delimiter) and are_whole_numbers(used)


def _merged(arrays: list[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct texts in some arrays, and each text's position. Arrow sorts them fastest."""
    import pyarrow as pa
    from pyarrow import compute

    encoded = pa.chunked_array(arrays).dictionary_encode().combine_chunks()
    order = compute.sort_indices(encoded.dictionary)
    texts = list(map(str.strip, encoded.dictionary.take(order).to_pylist()))
    places = np.argsort(as_numpy(order, "int64"))[as_numpy(encoded.indices, "int32")]
    del encoded, arrays[:]
    pa.default_memory_pool().release_unused()
    return texts, places


def gaps_in(table: Table, column: Column) -> tuple[str, ...]:
    """What stands for no id in a log. A word such as NA does only among ids that are not words."""
    if table.is_export:
        return ("",)
    words = (*_NOTHING, *MAYBE_NOTHING)
    ids = [text for text in map(table.text, column.cells) if text not in words]
    return words if all(re.search(r"[\d@]", text) for text in ids) else _NOTHING


def are_whole_numbers(ids: Iterable[str]) -> bool:
    """Whether every id is written like 7 or like 7.0."""
    return all(map(_WHOLE_NUMBER.fullmatch, ids))


def without_float_suffix(text: str) -> str:
    """7.0 becomes 7. Text that is not a whole number is unchanged."""
    return match[1] if (match := _WHOLE_NUMBER.fullmatch(text)) else text


def text_problem(text: str) -> str | None:
    """Why a text cannot be stored, if it cannot."""
    if not text or text.isspace():
        return "is empty"
    if text.isprintable():
        return None
    if "\0" in text:
        return "holds a NUL byte"
    if re.search("[\ud800-\udfff]", text):
        return f"{quoted(text)} is not valid text" + advice(f" (see {option('encoding')})", "")
    return None
