"""Spares the search for cosines most of a giant: a user, say a crawler, who rated nearly all.

Of the items that share only the giant with a given one, the nearest are those that the giant's own
rating makes the most of. So only the first few of them in that order need to be compared.
"""

from typing import NamedTuple

import numpy as np

from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Offsets
from recsql.core.score_rows import Sparse

_TIMES_THE_REST = 4  # how much more work the giant must be than all else, for this to pay


class Giant(NamedTuple):
    entries: Offsets  # for each owner, its entry for the giant; -1 if it is to be searched as usual
    values: Floats  # the giant's for each owner; NaN where it has none
    best_first: Indices  # its owners in two rows: for a positive value, and for a negative one
    wanted: int  # how many of those to add

    @staticmethod
    def none(n_owners: int) -> "Giant":
        return Giant(np.full(n_owners, -1), np.empty(0), np.empty((2, 0), np.int32), 0)


def largest(
    own: Sparse, shared: Sparse, scales: Floats, terms: Floats, k: int
) -> tuple[Giant, Floats]:
    """The longest row of `shared` as a giant, and at most how many terms each owner then has."""
    via, giant = np.diff(shared.starts).argmax(), Giant.none(len(terms))
    row = slice(shared.starts[via], shared.starts[via + 1])
    others, values = shared.columns[row], np.full(len(terms), np.nan)
    values[others] = shared.values[row]
    entries = np.flatnonzero(own.columns == via)
    owners = np.searchsorted(own.starts, entries, side="right") - 1
    rest = terms - len(others) + k + 1  # one may be the owner itself
    pays = _TIMES_THE_REST * rest[owners] < len(others)
    giant.entries[owners[pays]] = entries[pays]
    shares = (values * scales)[others].round(12)
    best_first = others[np.argsort([-shares, shares], kind="stable")]
    return Giant(giant.entries, values, best_first, k + 1), np.where(giant.entries < 0, terms, rest)


@kernel
def add_giant(giant: Giant, x: float, sums: Floats, found: Indices, start: int, end: int) -> int:
    """Add its terms for the others found so far, and for the best of the rest. Returns the end."""
    for other in found[start:end]:
        if not np.isnan(giant.values[other]):
            sums[other, 0] += 1
            sums[other, 1] += x * giant.values[other]
    last = end + giant.wanted
    for other in giant.best_first[int(x < 0)]:
        if end == last:
            break
        if sums[other, 0] == 0:
            sums[other, 0], sums[other, 1] = 1, x * giant.values[other]
            found[end] = other
            end += 1
    return end
