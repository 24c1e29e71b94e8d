"""The self-join one item at a time, in compiled loops, for when few of its rows are wanted.

An item's co-ratings are summed into one reusable array with a slot for every other item, so the
rows that are not wanted never take up memory.
"""

from collections.abc import Iterator

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from recsql.core import affinity
from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Offsets
from recsql.core.score_rows import Sparse, grouped
from recsql.selfjoin import Pairs, Triples
from recsql.selfjoin.cut import Cut

BLOCK_ROWS = 20_000_000  # joined rows in a thread's job
_ROWS_A_KEPT_PAIR = 200  # keeping a pair takes as long as joining so many rows
_LOW_BITS = 0xFFFFFFFF

_weight, _is_evidence = kernel(affinity.weight), kernel(affinity.is_evidence)


class ItemJoin:
    """Ratings of items numbered below `n_items`, indexed by user and by item."""

    def __init__(self, ratings: Triples, n_items: int) -> None:
        users, items, values = map(np.ascontiguousarray, ratings)
        self._by_user = grouped(users, items, values, int(users.max(initial=0)) + 1)
        self._by_item = grouped(items, users, values, n_items)
        self._joined_rows = _joined_rows(self._by_item, self._by_user)

    def strongest(self, cut: Cut) -> Iterator[Pairs]:
        """The rows of these ratings' self-join that the cut keeps, in key order."""
        most = np.minimum(self._joined_rows, cut.neighbors)
        in_id_order = np.argsort(cut.id_places).astype(np.int32)

        def block(items: slice) -> Pairs:
            out = _blank(np.empty(most[items].sum(), np.int64))
            count = _keep_strongest(
                items.start, items.stop, self._by_item, self._by_user, cut, in_id_order, out
            )
            return out.take(np.argsort(out.keys[:count]))

        return in_parallel(block, spans(self._joined_rows + _ROWS_A_KEPT_PAIR * most, BLOCK_ROWS))

    def sums(self, keys: NDArray[np.int64]) -> Pairs:
        """The rows of `item_pairs` with these ascending keys. With no co-rater, its sums are 0."""
        out = _blank(keys)
        _look_up_sums(self._by_item, self._by_user, out)
        return out


def _blank(keys: NDArray[np.int64]) -> Pairs:
    return Pairs(keys, np.zeros(len(keys), np.int32), np.zeros(len(keys)))


@kernel
def _joined_rows(by_item: Sparse, by_user: Sparse) -> Offsets:
    rows = np.zeros(len(by_item.starts) - 1, np.int64)
    for item in range(len(rows)):
        for entry in range(by_item.starts[item], by_item.starts[item + 1]):
            user = by_item.columns[entry]
            rows[item] += by_user.starts[user + 1] - by_user.starts[user]
    return rows


@kernel
def _sum_co_ratings(
    item: int, by_item: Sparse, by_user: Sparse, sums: Floats, found: Indices
) -> int:
    """Add to `sums`, which is all zeros, each other item's co-raters and squared differences.

    Those items are listed in `found`, and their number is returned.
    """
    others, ratings, count, joined = by_user.columns, by_user.values, 0, 0
    raters = range(by_item.starts[item], by_item.starts[item + 1])
    for entry in raters:
        user = by_item.columns[entry]
        joined += by_user.starts[user + 1] - by_user.starts[user]
    # With many joined rows, one scan of `sums` afterwards is quicker than listing items on the way.
    dense = joined > 2 * len(sums)
    for entry in raters:
        user, rating = by_item.columns[entry], by_item.values[entry]
        for term in range(uintp(by_user.starts[user]), uintp(by_user.starts[user + 1])):
            other, difference = uintp(others[term]), rating - ratings[term]
            if not dense:
                found[uintp(count)] = other
                count += (sums[other, 0] == 0) & (others[term] != item)
            sums[other, 0] += 1
            sums[other, 1] += difference * difference
    sums[item, 0] = 0
    if dense:
        for each in range(len(sums)):
            found[count] = each
            count += sums[each, 0] > 0
    return count


@kernel
def _look_up_sums(by_item: Sparse, by_user: Sparse, out: Pairs) -> None:
    n_items = len(by_item.starts) - 1
    sums, found, row = np.zeros((n_items, 2)), np.zeros(n_items + 1, np.int32), 0
    while row < len(out.keys):
        item, count = out.keys[row] >> 32, 0
        if 0 <= item < n_items:
            count = _sum_co_ratings(item, by_item, by_user, sums, found)
        while row < len(out.keys) and out.keys[row] >> 32 == item:
            other = out.keys[row] & _LOW_BITS
            if other < n_items:
                out.co_raters[row], out.sum_sq_diff[row] = sums[other, 0], sums[other, 1]
            row += 1
        for other in found[:count]:
            sums[other, 0] = sums[other, 1] = 0


@kernel
def _keep_strongest(
    first: int,
    stop: int,
    by_item: Sparse,
    by_user: Sparse,
    cut: Cut,
    in_id_order: Indices,
    out: Pairs,
) -> int:
    """Fill `out` with the kept pairs of a range of items, and return their number."""
    n_items = len(cut.raters)
    sums, found = np.zeros((n_items, 2)), np.zeros(n_items + 1, np.int32)
    strengths, heap, end = np.zeros(n_items, np.float32), np.zeros(cut.neighbors + 1, np.int64), 0
    strength_bits = strengths.view(np.int32)  # floats that are not negative sort as their bits do
    variance, few_raters = cut.scale.variance, cut.scale.few_raters
    for item in range(first, stop):
        count = _sum_co_ratings(item, by_item, by_user, sums, found)
        kept, of_source = min(count, cut.neighbors), cut.raters[item]
        for place in range(count):
            other = uintp(found[place])
            c, of_item = sums[other, 0], cut.raters[other]
            lifted = _weight(c, sums[other, 1], of_source, of_item, variance) * cut.lifts[other]
            strengths[place] = lifted * _is_evidence(c, of_source, few_raters)
        for place in range(kept):
            heap[place] = -1
        heap[kept] = 2**63 - 1  # a sentinel, for a node that has no second child
        for place in range(count):
            rank = np.int64(strength_bits[place]) << 32 | _LOW_BITS - cut.id_places[found[place]]
            if rank > heap[0]:
                _replace_least(heap, kept, rank)
        for rank in heap[:kept]:
            neighbor = in_id_order[_LOW_BITS - (rank & _LOW_BITS)]
            out.keys[end] = item << 32 | neighbor
            out.co_raters[end], out.sum_sq_diff[end] = sums[neighbor, 0], sums[neighbor, 1]
            end += 1
        for neighbor in found[:count]:
            sums[neighbor, 0] = sums[neighbor, 1] = 0
    return end


@kernel
def _replace_least(heap: Offsets, size: int, value: int) -> None:
    """Replace the root of a min-heap, and sift the new value down."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += heap[uintp(child + 1)] < heap[uintp(child)]
        if heap[uintp(child)] >= value:
            break
        heap[uintp(at)] = heap[uintp(child)]
        at = child
    heap[uintp(at)] = value
