"""Reading a column by a rule for one cell."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsql.readers.table import Cells, as_list, as_numpy

Values = NDArray[np.float64]
"""A number for each cell: NaN for one that is empty, and infinity for one that is bad."""


class BadCell(Exception):
    """Why a cell cannot be read."""


class Reader:
    """Applies its rule once to each distinct cell, of which a column usually has few."""

    def __init__(self, rule: Callable[[Any], float], remembered: int | None = 1 << 16) -> None:
        def value(cell: object) -> float:
            try:
                return rule(cell)
            except BadCell:
                return math.inf

        self._rule = rule
        self.value = lru_cache(remembered)(value)

    def read(self, cells: Cells) -> Values:
        if isinstance(cells, list):
            return np.fromiter(map(self.value, cells), np.float64, len(cells))
        encoded = cells.dictionary_encode(null_encoding="encode")
        return self.read(as_list(encoded.dictionary))[as_numpy(encoded.indices, "int32")]

    def problem(self, cell: object) -> str | None:
        try:
            self._rule(cell)
        except BadCell as problem:
            return str(problem)
        return None
