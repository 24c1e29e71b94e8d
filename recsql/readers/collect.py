"""Joining the ratings of several sources into one sorted set, with each pair once."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from operator import ne
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class RatingsRead:
    """Ratings sorted by user and item, with each pair once."""

    user_ids: list[str]  # sorted, distinct, and each used
    item_ids: list[str]
    users: NDArray[np.int32]  # positions in `user_ids`
    items: NDArray[np.int32]
    values: NDArray[np.float64]
    times: NDArray[np.float64]  # Unix seconds; NaN where there is none
    repeated: int  # rows that gave way to a later rating of the same pair
    skipped: int  # bad rows
    notes: list[str]  # lines to show: what was read, and what was left out


@dataclass
class Part:
    """One source's ratings in the order read. Ids may repeat in the lists, or go unused."""

    user_ids: list[str]
    item_ids: list[str]
    users: NDArray[np.int32]
    items: NDArray[np.int32]
    values: NDArray[np.float64]
    times: NDArray[np.float64]
    skipped: int = 0


def part_of(blocks: Iterable[Sequence[NDArray[Any]]]) -> Part:
    """Blocks of users, items, ratings and times, end to end. The caller supplies the ids."""
    columns = [array(kind) for kind in "iidd"]  # these grow in place, with no final copy
    for block in blocks:
        for column, values in zip(columns, block, strict=True):
            column.frombytes(values.astype(column.typecode).tobytes())
    users, items, ratings, times = map(np.asarray, columns)
    return Part([], [], users, items, ratings, times)


def collect(parts: Sequence[Part], notes: list[str]) -> RatingsRead:
    """Of two ratings of one pair, the later time wins; without both times, the later row."""
    user_ids, users = _sorted_ids([(part.user_ids, part.users) for part in parts])
    item_ids, items = _sorted_ids([(part.item_ids, part.items) for part in parts])
    values = _joined([part.values for part in parts])
    times = _joined([part.times for part in parts])
    winners = _winners(users.astype(np.int64) * len(item_ids) + items, times)
    return RatingsRead(
        user_ids,
        item_ids,
        users[winners],
        items[winners],
        values[winners],
        times[winners],
        repeated=len(users) - len(winners),
        skipped=sum(part.skipped for part in parts),
        notes=notes,
    )


def _joined(arrays: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _sorted_ids(
    columns: list[tuple[list[str], NDArray[np.int32]]],
) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct ids that some columns use, sorted, and each row's position among them."""
    texts: list[str] = []
    shifted = []
    for ids, codes in columns:
        shifted.append(codes + np.int32(len(texts)))
        texts += ids
    codes = np.concatenate(shifted)
    used = np.zeros(len(texts), np.bool_)
    used[codes] = True
    order = sorted(np.flatnonzero(used).tolist(), key=texts.__getitem__)
    ordered = list(map(texts.__getitem__, order))
    is_new = bytes(map(ne, ordered, chain([None], ordered)))
    positions = np.zeros(len(texts), np.int32)
    positions[order] = np.cumsum(np.frombuffer(is_new, np.uint8)) - 1
    return list(compress(ordered, is_new)), positions[codes]


def _winners(pairs: NDArray[np.int64], times: NDArray[np.float64]) -> NDArray[np.intp]:
    """The row that counts for each pair, in order of pair."""
    order = np.argsort(pairs)
    pairs.sort()
    is_last = np.append(pairs[1:] != pairs[:-1], True)
    if is_last.all():
        return order
    contested = np.flatnonzero(~is_last | ~np.roll(is_last, 1))
    rows, keys = order[contested], pairs[contested]
    rows = rows[np.lexsort((rows, keys))]
    # A row with no time replaces all before it, and is replaced by any row after it.
    untimed = np.isnan(times[rows])
    order[contested] = rows[np.lexsort((times[rows], ~untimed, np.cumsum(untimed), keys))]
    return order[is_last]
