"""Scores for a block of users, kept sparse, and the compiled loops that make and read them.

The loops index with unsigned numbers, so that Numba leaves out its check for negative indices.
"""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Mask, Offsets, starts_of

PLACES = 1e9  # scores that agree to nine decimal places are tied
BLOCK = 1 << 19  # scores that a thread holds at a time


class Sparse(NamedTuple):
    """A CSR matrix: row r has `values` in `columns`, from `starts[r]` up to `starts[r + 1]`."""

    starts: Offsets
    columns: Indices
    values: Floats


class Rows(NamedTuple):
    """Scores in CSR form, with a row for each user. Items are unsorted, and NaN means no score."""

    starts: Offsets
    items: Indices
    scores: Floats
    support: Offsets

    @staticmethod
    def blank(n_rows: int, room: int) -> "Rows":
        """Empty arrays for `room` scores. `items` has one more, as the loops write one ahead."""
        starts, items = np.zeros(n_rows + 1, np.int64), np.empty(room + 1, np.int32)
        return Rows(starts, items, np.empty(room), np.empty(room, np.int64))


def grouped(rows: Indices, columns: Indices, values: Floats, n_rows: int) -> Sparse:
    """The CSR matrix with these entries. Within a row they keep their order."""
    out = Sparse(starts_of(rows, n_rows), np.empty_like(columns), np.empty(len(values)))
    _scatter(rows, columns, values, out.starts.copy(), out)
    return out


@kernel
def _scatter(rows: Indices, columns: Indices, values: Floats, free: Offsets, out: Sparse) -> None:
    for entry, row in enumerate(rows):
        out.columns[free[row]], out.values[free[row]] = columns[entry], values[entry]
        free[row] += 1


@kernel
def sum_terms(
    rows: Indices,
    left: Sparse,
    right: Sparse,
    weights_on_left: bool,
    offsets: Floats,
    counts: Indices,
    shrink: float,
    user_base: Floats,
    item_base: Floats,
    sums: Floats,
    out: Rows,
) -> None:
    """Fill `out` with base + (left @ right) / D for some rows of `left`.

    D is `shrink` plus the absolute weights, or 1 if `shrink` is negative. `offsets` and `counts`
    go with the entries of `right`, and are empty if every offset is 0 or every count 1. `sums`
    is scratch space, items x 3, and must be all zeros.
    """
    columns, values, found = right.columns, right.values, out.items
    has_offsets, has_counts = len(offsets) > 0, len(counts) > 0
    end = 0
    for row in range(len(rows)):
        start = end
        for entry in range(left.starts[rows[row]], left.starts[rows[row] + 1]):
            via, factor = left.columns[entry], left.values[entry]
            for term in range(uintp(right.starts[via]), uintp(right.starts[via + 1])):
                item, value = uintp(columns[term]), values[term]
                found[uintp(end)] = item
                end += sums[item, 2] == 0  # keeps the item if it is new, without a branch
                sums[item, 0] += value * (factor + offsets[term] if has_offsets else factor)
                sums[item, 1] += abs(factor if weights_on_left else value)
                sums[item, 2] += counts[term] if has_counts else 1
        for place in range(uintp(start), uintp(end)):
            item = uintp(found[place])
            divisor = 1.0 if shrink < 0 else shrink + sums[item, 1]
            out.scores[place] = user_base[row] + item_base[item] + sums[item, 0] / divisor
            out.support[place] = sums[item, 2]
            sums[item, 0] = sums[item, 1] = sums[item, 2] = 0
        out.starts[row + 1] = end


@kernel
def _worse(rows: Rows, a: int, b: int) -> bool:
    """Whether the entry at `a` is listed after the one at `b`."""
    first, second = np.rint(rows.scores[a] * PLACES), np.rint(rows.scores[b] * PLACES)
    if first != second:
        return first < second
    if rows.support[a] != rows.support[b]:
        return rows.support[a] < rows.support[b]
    return rows.items[a] > rows.items[b]


@kernel
def _sift_down(rows: Rows, heap: Offsets, size: int, at: int, entry: int) -> None:
    """Sift `entry` down from `at`, in a heap that keeps its worst entry on top."""
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _worse(rows, heap[child + 1], heap[child]):
            child += 1
        if not _worse(rows, heap[child], entry):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = entry


def pick_best(
    rows: Rows, users: Indices, rated: Sparse, n: int, barred: Offsets
) -> tuple[Offsets, Offsets]:
    """The indices of each row's best n entries, best first, and how many each row has.

    A row leaves out the items that its user `rated`, and those excluded in `barred`, which comes
    from `barring`.
    """
    places = np.empty(min(len(users) * n, len(rows.items)), np.int64)
    sizes = np.empty(len(users), np.int64)
    _pick_best(rows, users, rated, n, barred, places, sizes)
    return places[: sizes.sum()], sizes


@kernel
def _pick_best(
    rows: Rows, users: Indices, rated: Sparse, n: int, barred: Offsets, out: Offsets, sizes: Offsets
) -> None:
    scores, items, end, top = rows.scores, rows.items, np.intp(0), np.intp(0)
    for row in range(len(users)):
        bar(barred, rated, users[row], row)
        heap, size, floor = out[end:], np.intp(0), -np.inf
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            if not scores[uintp(entry)] >= floor:
                continue
            if barred[items[entry]] >= row:
                continue
            if size < n:
                at, size = size, size + 1
                while at > 0 and _worse(rows, entry, heap[(at - 1) // 2]):
                    heap[at] = heap[(at - 1) // 2]
                    at = (at - 1) // 2
                heap[at] = entry
            elif _worse(rows, heap[0], entry):
                _sift_down(rows, heap, size, top, entry)
            if size == n:
                floor = scores[heap[0]] - 2 / PLACES
        for last in range(size - 1, 0, -1):
            entry, heap[last] = heap[last], heap[0]
            _sift_down(rows, heap, last, top, entry)
        sizes[row] = size
        end += size


@kernel
def look_up(rows: Rows, starts: Offsets, items: Indices, places: Offsets, out: Floats) -> None:
    """Write to `out` the scores of `items`, where `starts` says which of them belong to each row.

    `places` is scratch space, with a zero for each item.
    """
    for row in range(len(starts) - 1):
        for entry in range(uintp(rows.starts[row]), uintp(rows.starts[row + 1])):
            places[uintp(rows.items[entry])] = entry + 1
        for pair in range(starts[row], starts[row + 1]):
            place = places[items[pair]] - 1
            out[pair] = rows.scores[place] if place >= rows.starts[row] else np.nan


def barring(allowed: Mask | None, n_items: int) -> Offsets:
    """An array that tells which items to skip: row r skips item i if `barred[i] >= r`.

    At first every row skips the items that are not `allowed`. `bar` adds a user's own items, and
    since rows are taken in order, nothing has to be cleared between them.
    """
    return np.full(n_items, -1) if allowed is None else np.where(allowed, -1, 2**62)


@kernel
def bar(barred: Offsets, rated: Sparse, user: int, row: int) -> None:
    """Make `row` skip the items that the user has rated. See `barring`."""
    for entry in range(rated.starts[user], rated.starts[user + 1]):
        barred[rated.columns[entry]] = max(barred[rated.columns[entry]], row)
