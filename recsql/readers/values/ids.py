"""What a cell means as an id."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from recsql.readers.messages import advice, quoted
from recsql.readers.table import Table
from recsql.readers.values.reader import BadCell, Reader
from recsql.readers.values.text import id_text, unescape_cell
from recsql.remedies import option

_FLOAT_ID = re.compile(r"-?[0-9]+\.0+")


class Ids(Reader):
    """Reads a column of ids as codes, which `texts` gives the ids of."""

    def __init__(self, table: Table, role: str, *, allow_blank: bool = False) -> None:
        is_delimited, texts = table.delimiter is not None, list[str]()

        def code(cell: object) -> int:
            text = id_text(cell).strip() if is_delimited else id_text(cell)
            if not (allow_blank and text.isspace()) and (problem := text_problem(text)):
                raise BadCell(f"the {role} id {problem}")
            texts.append(text)
            return len(texts) - 1

        super().__init__(code, remembered=None)
        self._is_delimited, self._texts = is_delimited, texts

    def texts(self, used: NDArray[np.int32]) -> list[str]:
        """The id of each code. Two codes may have one id."""
        if not self._is_delimited:
            return self._texts
        if are_floats(self._texts[code] for code in np.flatnonzero(np.bincount(used))):
            return [text.partition(".")[0] for text in self._texts]
        return [unescape_cell(text) if "'" in text else text for text in self._texts]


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
