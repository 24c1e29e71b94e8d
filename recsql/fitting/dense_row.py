"""A shortcut for the cosine neighbor search when one user has rated nearly every item.

Such a user, a crawler for example, links every item to every other, which would make the search
quadratic. So their row of the ratings, the "dense row", is skipped in the main loop, and its terms
are added separately. The result is still exact.

Take the items that share no other user with item i. The cosine of such an item j with i is
proportional to the dense row's value for j divided by j's norm. That order is the same for every
i, or reversed if i's own value is negative. It is sorted once, and only its first k + 1 items need
to become candidates.

In a search for similar users the roles swap: the dense row is an item that nearly everyone rated.
See `neighbor_search` for the words "owner", "link" and "term".
"""

from typing import NamedTuple

import numpy as np

from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Offsets
from recsql.core.score_rows import Sparse

# An owner uses the shortcut if the dense row has over this many times the terms that remain.
_MIN_SAVING = 4


class DenseRow(NamedTuple):
    """The longest row of the links x owners matrix, prepared for the shortcut."""

    # For each owner, the position in `by_owner` of its rating in this row. -1 if the owner does not
    # use the shortcut.
    entries: Offsets
    values: Floats  # the row as a dense vector over the owners, with NaN where it has no rating
    best_first: Indices  # its owners by value / norm: descending in [0], and ascending in [1]
    wanted: int  # how many new candidates to take from `best_first`

    @staticmethod
    def none(n_owners: int) -> "DenseRow":
        """A placeholder with which no owner uses the shortcut."""
        return DenseRow(np.full(n_owners, -1), np.empty(0), np.empty((2, 0), np.int32), 0)


def find_dense_row(
    by_owner: Sparse, by_link: Sparse, scales: Floats, terms: Floats, k: int
) -> tuple[DenseRow, Floats]:
    """Prepare the longest row of `by_link`, and decide which owners use the shortcut.

    `terms` is each owner's number of terms without the shortcut. The second result is an upper
    bound on that number with it. `scales` is 1 / norm for each owner.
    """
    link, dense = np.diff(by_link.starts).argmax(), DenseRow.none(len(terms))
    row = slice(by_link.starts[link], by_link.starts[link + 1])
    others, values = by_link.columns[row], np.full(len(terms), np.nan)
    values[others] = by_link.values[row]
    entries = np.flatnonzero(by_owner.columns == link)
    owners = np.searchsorted(by_owner.starts, entries, side="right") - 1
    remaining = terms - len(others) + k + 1  # one candidate may be the owner itself
    worthwhile = _MIN_SAVING * remaining[owners] < len(others)
    dense.entries[owners[worthwhile]] = entries[worthwhile]
    normalized = (values * scales)[others].round(12)
    best_first = others[np.argsort([-normalized, normalized], kind="stable")]
    return DenseRow(dense.entries, values, best_first, k + 1), np.where(
        dense.entries < 0, terms, remaining
    )


@kernel
def add_dense_row(
    dense: DenseRow, x: float, sums: Floats, found: Indices, start: int, end: int
) -> int:
    """Add the dense row's terms to `sums`, for an owner whose own value in that row is `x`.

    The candidates so far are `found[start:end]`. Each gets its term, and then the best of the
    remaining owners are appended as new candidates. Returns the new `end`.
    """
    for other in found[start:end]:
        if not np.isnan(dense.values[other]):
            sums[other, 0] += 1
            sums[other, 1] += x * dense.values[other]
    last = end + dense.wanted
    for other in dense.best_first[int(x < 0)]:
        if end == last:
            break
        if sums[other, 0] == 0:
            sums[other, 0], sums[other, 1] = 1, x * dense.values[other]
            found[end] = other
            end += 1
    return end
