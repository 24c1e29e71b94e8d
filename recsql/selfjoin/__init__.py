"""Runs the SELECT of `item_pairs` outside SQLite: arrays of ratings in, blocks of pairs out."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recsql.core.ratings import Floats, Indices


class Triples(NamedTuple):
    """The `ratings` table as an engine sees it, with integers for ids."""

    user_id: Indices
    item_id: Indices
    rating: Floats


class Pairs(NamedTuple):
    """Rows of `item_pairs`. An engine yields blocks of them in the order of their keys."""

    keys: NDArray[np.int64]  # `item_id` in the high 32 bits, `other_id` in the low
    co_raters: Indices
    sum_sq_diff: Floats

    @classmethod
    def of(cls, columns: dict[str, NDArray[np.generic]]) -> "Pairs":
        keys = columns["item_id"].astype(np.int64) << 32 | columns["other_id"].astype(np.int64)
        return cls(
            keys, columns["co_raters"].astype(np.int32), np.asarray(columns["sum_sq_diff"], float)
        )

    @classmethod
    def joined(cls, blocks: Iterable["Pairs"]) -> "Pairs":
        return cls(*map(np.concatenate, zip(*blocks, strict=True)))

    @property
    def items(self) -> NDArray[np.int64]:
        return self.keys >> 32

    @property
    def others(self) -> NDArray[np.int64]:
        return self.keys & 0xFFFFFFFF

    def take(self, places: NDArray[np.intp]) -> "Pairs":
        return Pairs(self.keys[places], self.co_raters[places], self.sum_sq_diff[places])
