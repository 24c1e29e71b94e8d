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

_FLOAT_ID = re.compile(r"-?[0-9]+\.0+")
_NOTHING = ("", "\\N", "NULL", "(null)", "(not set)", "<NA>", "N/A", "#N/A")
MAYBE_NOTHING = (
    *("NA", "n/a", "NaN", "nan", "null", "None", "none", "undefined", "-"),
    *("guest", "Guest", "anonymous", "Anonymous", "unknown", "Unknown"),
)


class Texts(Reader):
    """Reads a column of texts as codes, which `finish` gives the texts of. Gaps are NaN."""

    def __init__(
        self,
        table: Table,
        column: Column,
        noun: str,
        *,
        optional: bool = False,
        gaps: Collection[str] = (),
    ) -> None:
        super().__init__(self._code, remembered=None)
        self._table, self._column, self._noun, self._optional = table, column, noun, optional
        self._gaps = gaps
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
        self._texts.append(text)
        return len(self._texts) - 1

    def read(self, cells: Cells) -> Values:
        """A block may have as many ids as rows, so those with no fault stay in Arrow for now."""
        if isinstance(cells, list) or not self._table.delimiter:
            return super().read(cells)
        from pyarrow import compute

        encoded = cells.dictionary_encode()
        words = "|".join(re.sub(r"\W", ".", word) for word in (self._column.name, *self._gaps))
        doubtful = compute.match_substring_regex(encoded.dictionary, rf"^([\pZ\pC]|({words})?\s*$)")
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
        if not self._table.delimiter:
            return texts, codes
        if in_arrow:
            merged, places = _merged(in_arrow)
            positions = np.concatenate([np.arange(len(texts)), len(texts) + places[::-1], [-1]])
            texts, codes = texts + merged, positions.astype(np.int32)[codes]
        used = (texts[code] for code in np.flatnonzero(np.bincount(codes + 1)[1:]))
        if not self._optional and are_floats(used):
            return [text.partition(".")[0] for text in texts], codes
        return [unescape_cell(text) if "'" in text else text for text in texts], codes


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


def are_floats(ids: Iterable[str]) -> bool:
    """Whether all ids are like 7.0, as a data frame writes 7 once its column has had a gap."""
    return all(map(_FLOAT_ID.fullmatch, ids))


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
