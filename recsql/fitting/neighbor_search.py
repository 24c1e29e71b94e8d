"""Finds the k nearest neighbors of every item, or of every user.

The same code serves both searches, so it uses neutral words:

- An "owner" is what gets a list of neighbors: an item in the search for similar items.
- A "link" is what two owners can have in common: there, a user who rated both.
- A "term" is the contribution of one link to the similarity of two owners.

The time is proportional to the number of terms. Owners are searched in blocks, and each thread
holds the candidates of one block in memory.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy import uintp

from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Offsets, Ratings, starts_of
from recsql.core.score_rows import BLOCK, Rows, Sparse, barring, grouped, pick_best
from recsql.errors import InputError
from recsql.fitting.dense_row import DenseRow, add_dense_row, find_dense_row
from recsql.fitting.grades import safe_unit
from recsql.messages.progress import Progress

Side = Literal["items", "users"]
Measure = Literal["cosine", "pearson", "msd", "jaccard", "count"]

_COSINE, _PEARSON, _MSD, _JACCARD, _COUNT = range(5)
_CODES = {"cosine": _COSINE, "pearson": _PEARSON, "msd": _MSD, "jaccard": _JACCARD, "count": _COUNT}

# The search is exact up to max(_TERMS, _TERMS_A_RATING * number of ratings) terms.
_TERMS, _TERMS_A_RATING = 5e9, 4e3
_MOST_WEIGHTS = 100_000_000  # the limit on neighbors kept, over all owners


class Neighbors(NamedTuple):
    """The result of a search: parallel arrays with an entry for each (owner, neighbor)."""

    size: int  # the number of owners

    owners: Indices
    neighbors: Indices
    strengths: Floats  # the similarities after shrinkage, which are all positive
    gaps: Floats  # for the measure `count`: the mean of (owner's value - neighbor's value)

    def sorted(self) -> "Neighbors":
        """The entries sorted by owner and then by neighbor, which is the order of a CSR matrix."""
        order = np.argsort(self.owners.astype(np.int64) * self.size + self.neighbors)
        columns: list[Any] = [column[order] for column in self[1:]]
        return Neighbors(self.size, *columns)

    def matrix(self) -> dict[str, Any]:
        """The fields of a `Weights` whose rows are the owners. The entries must be sorted."""
        starts = starts_of(self.owners, self.size)
        return {"starts": starts, "columns": self.neighbors, "weights": self.strengths}


def nearest(
    ratings: Ratings,
    values: Floats,
    side: Side,
    measure: Measure,
    k: int,
    progress: Progress,
    *,
    shrinkage: float = 0.0,
    opposite: bool = False,
) -> Neighbors:
    """The k nearest neighbors of each item or user. `values` has a number for each rating.

    A similarity based on n shared ratings is multiplied by n / (n + shrinkage), or, for Pearson's
    r, by (n - 1) / (n - 1 + shrinkage). With `opposite` it is negated, to find the least similar.
    Only positive results are kept, and ties go to the neighbor with more shared ratings.

    On very large data, only the most rated items or the most active users are candidates, which
    keeps the time proportional to the number of ratings.
    """
    owners, links = (ratings.items, ratings.users)[:: 1 if side == "items" else -1]
    n_owners, n_links = (ratings.n_items, ratings.n_users)[:: 1 if side == "items" else -1]
    if measure in ("cosine", "pearson"):  # rescaling avoids overflow, and changes neither
        values = values / safe_unit(values)
    eligible = _eligible_ratings(owners, links, n_owners)
    by_owner = grouped(owners, links, values, n_owners)
    by_link = grouped(links[eligible], owners[eligible], values[eligible], n_links)
    sizes = np.bincount(owners, values**2 if measure == "cosine" else None, n_owners).astype(float)
    scales = 1 / np.sqrt(np.where(sizes > 0, sizes, np.inf)) if measure == "cosine" else sizes
    terms = np.bincount(owners, np.diff(by_link.starts)[links], n_owners).astype(float)
    dense = DenseRow.none(n_owners)
    if measure == "cosine" and not opposite:
        dense, terms = find_dense_row(by_owner, by_link, scales, terms, k)
    # An upper bound on each owner's number of candidates.
    widths = np.minimum(terms, n_owners).astype(np.int64)
    if np.minimum(widths, k).sum() > _MOST_WEIGHTS:
        raise InputError(
            f"k={k} could keep over {_MOST_WEIGHTS:,} neighbors for these {n_owners:,} {side}. "
            f"Set k to {max(_MOST_WEIGHTS // n_owners, 1)} or less."
        )
    exclude_self = Sparse(np.arange(n_owners + 1), np.arange(n_owners, dtype=np.int32), np.empty(0))
    sign, code = -1.0 if opposite else 1.0, _CODES[measure]

    def search(span: slice) -> tuple[Indices, Indices, Floats, Floats]:
        block, capacity = exclude_self.columns[span], int(widths[span].sum())
        rows, gaps = Rows.blank(len(block), capacity), np.empty(capacity)
        sums = np.zeros((n_owners, 6 if measure == "pearson" else 2))
        _score_candidates(
            block,
            widths[span],
            by_owner,
            by_link,
            dense,
            code,
            scales,
            float(shrinkage),
            sign,
            sums,
            rows,
            gaps,
        )
        places, found = pick_best(rows, block, exclude_self, k, barring(None, n_owners))
        return np.repeat(block, found), rows.items[places], rows.scores[places], gaps[places]

    blocks, parts = spans(widths, BLOCK), []
    for block, part in zip(blocks, in_parallel(search, blocks), strict=True):
        parts.append(part)
        progress("Finding neighbors", block.stop, n_owners)
    found = Neighbors(n_owners, *map(np.concatenate, zip(*parts, strict=True)))
    if not len(found.owners):
        raise InputError(
            f"No two {side} are {'unlike' if opposite else 'alike'} enough to be neighbors: they "
            "share too few ratings, or the ratings do not vary. Add ratings or try another model."
        )
    return found.sorted()


def _eligible_ratings(owners: Indices, links: Indices, n_owners: int) -> slice | Offsets:
    """Selects the ratings of the owners that may be neighbors.

    Normally that is all of them. Over the limit on terms, it is the owners with the most ratings,
    as many as fit within the limit.
    """
    costs = np.bincount(owners, np.bincount(links)[links], n_owners)
    limit = max(_TERMS, _TERMS_A_RATING * len(owners))
    if costs.sum() <= limit:
        return slice(None)
    order = np.argsort(-np.bincount(owners, minlength=n_owners), kind="stable")
    chosen = np.zeros(n_owners, bool)
    chosen[order] = np.cumsum(costs[order]) <= limit
    return np.flatnonzero(chosen[owners])


@kernel
def _score_candidates(
    block: Indices,
    widths: Offsets,
    by_owner: Sparse,
    by_link: Sparse,
    dense: DenseRow,
    measure: int,
    scales: Floats,
    shrinkage: float,
    sign: float,
    sums: Floats,
    out: Rows,
    gaps: Floats,
) -> None:
    """Fill `out` with a row for each owner in `block`: its candidates and their similarities.

    `scales` holds each owner's 1 / norm for cosine, and its number of ratings for Jaccard. `sums`
    is scratch space with a row for each candidate, and is all zeros before and after. For Pearson's
    r, its columns are n and the sums of xy, x, y, xx and yy. Otherwise they are n and one sum.
    """
    others, values, found, end = by_link.columns, by_link.values, out.items, 0
    for row, owner in enumerate(block):
        start, scan_all = end, widths[row] == len(sums)
        if scan_all:  # listing every owner is then faster than tracking which ones appear
            end += len(sums)
            for each in range(len(sums)):
                found[start + each] = each
        for entry in range(by_owner.starts[owner], by_owner.starts[owner + 1]):
            if entry == dense.entries[owner]:
                continue
            link, x = by_owner.columns[entry], by_owner.values[entry]
            for term in range(uintp(by_link.starts[link]), uintp(by_link.starts[link + 1])):
                other, y = uintp(others[term]), values[term]
                if not scan_all:
                    found[uintp(end)] = other
                    end += sums[other, 0] == 0  # appends a new candidate without a branch
                sums[other, 0] += 1
                if measure == _PEARSON:
                    sums[other, 1] += x * y
                    sums[other, 2] += x
                    sums[other, 3] += y
                    sums[other, 4] += x * x
                    sums[other, 5] += y * y
                elif measure == _COSINE:
                    sums[other, 1] += x * y
                else:
                    sums[other, 1] += (x - y) ** 2 if measure == _MSD else x - y
        if dense.entries[owner] >= 0:
            end = add_dense_row(
                dense, by_owner.values[dense.entries[owner]], sums, found, start, end
            )
        candidates_end, end = end, start
        for place in range(uintp(start), uintp(candidates_end)):
            other = uintp(found[place])
            n, total = sums[other, 0], sums[other, 1]
            sums[other, 0] = sums[other, 1] = 0
            shrink_factor = n / (n + shrinkage)
            if measure == _PEARSON:
                x, y, xx, yy = sums[other, 2], sums[other, 3], sums[other, 4], sums[other, 5]
                sums[other, 2] = sums[other, 3] = sums[other, 4] = sums[other, 5] = 0
                x_spread, y_spread = n * xx - x * x, n * yy - y * y
                varied = (x_spread > 1e-12 * n * xx) & (y_spread > 1e-12 * n * yy)
                spread = np.sqrt(x_spread * y_spread)  # can underflow to 0
                strength = (n * total - x * y) / spread if varied & (spread > 0) else 0.0
                shrink_factor = (n - 1) / (n - 1 + shrinkage)
            elif measure == _COSINE:
                strength = total * scales[owner] * scales[other]
            elif measure == _MSD:
                strength = n / (n + total)
            elif measure == _JACCARD:
                strength = n / (scales[owner] + scales[other] - n)
            else:
                strength = n
            at, strength = uintp(end), sign * strength * shrink_factor
            found[at], out.scores[at], out.support[at], gaps[at] = other, strength, n, total / n
            end += strength > 1e-12  # keeps the candidate; anything less is rounding error
        out.starts[row + 1] = end
