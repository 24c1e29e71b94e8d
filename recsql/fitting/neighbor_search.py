"""Finds each item's or user's nearest neighbors, a block at a time.

The work is one term for every two ratings that share a user (or an item), and the memory is one
block of candidates for each thread.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy import uintp

from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Offsets, Ratings, starts_of
from recsql.core.score_rows import BLOCK, Rows, Sparse, barring, grouped, pick_best
from recsql.errors import InputError
from recsql.fitting.dense_row import Giant, add_giant, largest
from recsql.fitting.grades import safe_unit
from recsql.messages.progress import Progress

Side = Literal["items", "users"]
Measure = Literal["cosine", "pearson", "msd", "jaccard", "count"]

_COSINE, _PEARSON, _MSD, _JACCARD, _COUNT = range(5)
_CODES = {"cosine": _COSINE, "pearson": _PEARSON, "msd": _MSD, "jaccard": _JACCARD, "count": _COUNT}

# The search is exact up to this many terms: the larger of a fixed sum and a sum for each rating.
_TERMS, _TERMS_A_RATING = 5e9, 4e3
_MOST_WEIGHTS = 100_000_000


class Neighbors(NamedTuple):
    """An entry for each neighbor of each of `size` owners."""

    size: int

    owners: Indices
    neighbors: Indices
    strengths: Floats  # all positive
    gaps: Floats  # for `count`: the mean of the owner's value less the neighbor's

    def sorted(self) -> "Neighbors":
        """The entries by owner and then by neighbor, as a weights matrix holds them."""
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
    """The k others that are most like each item or user, by the `values` of the ratings.

    A similarity that rests on n shared ratings is shrunk by n / (n + shrinkage), or, for Pearson's
    r, by (n - 1) / (n - 1 + shrinkage). With `opposite`, its sign is turned. Only positive results
    count, and ties go to more shared ratings. On very large data only the most rated items, or the
    most active users, can be neighbors, so that the time stays in proportion to the ratings.
    """
    owners, vias = (ratings.items, ratings.users)[:: 1 if side == "items" else -1]
    n_owners, n_vias = (ratings.n_items, ratings.n_users)[:: 1 if side == "items" else -1]
    if measure in ("cosine", "pearson"):  # which are the same in any unit
        values = values / safe_unit(values)
    pool = _affordable(owners, vias, n_owners)
    own = grouped(owners, vias, values, n_owners)
    shared = grouped(vias[pool], owners[pool], values[pool], n_vias)
    sizes = np.bincount(owners, values**2 if measure == "cosine" else None, n_owners).astype(float)
    scales = 1 / np.sqrt(np.where(sizes > 0, sizes, np.inf)) if measure == "cosine" else sizes
    terms = np.bincount(owners, np.diff(shared.starts)[vias], n_owners).astype(float)
    giant = Giant.none(n_owners)
    if measure == "cosine" and not opposite:
        giant, terms = largest(own, shared, scales, terms, k)
    widths = np.minimum(terms, n_owners).astype(np.int64)
    if np.minimum(widths, k).sum() > _MOST_WEIGHTS:
        raise InputError(
            f"k={k} could keep over {_MOST_WEIGHTS:,} neighbors for these {n_owners:,} {side}. "
            f"Set k to {max(_MOST_WEIGHTS // n_owners, 1)} or less."
        )
    itself = Sparse(np.arange(n_owners + 1), np.arange(n_owners, dtype=np.int32), np.empty(0))
    sign, code = -1.0 if opposite else 1.0, _CODES[measure]

    def search(span: slice) -> tuple[Indices, Indices, Floats, Floats]:
        block, room = itself.columns[span], int(widths[span].sum())
        rows, gaps = Rows.blank(len(block), room), np.empty(room)
        sums = np.zeros((n_owners, 6 if measure == "pearson" else 2))
        _compare(
            block,
            widths[span],
            own,
            shared,
            giant,
            code,
            scales,
            float(shrinkage),
            sign,
            sums,
            rows,
            gaps,
        )
        places, found = pick_best(rows, block, itself, k, barring(None, n_owners))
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


def _affordable(owners: Indices, vias: Indices, n_owners: int) -> slice | Offsets:
    """The ratings of as many of the owners with most ratings as the limit on terms allows."""
    costs = np.bincount(owners, np.bincount(vias)[vias], n_owners)
    limit = max(_TERMS, _TERMS_A_RATING * len(owners))
    if costs.sum() <= limit:
        return slice(None)
    order = np.argsort(-np.bincount(owners, minlength=n_owners), kind="stable")
    chosen = np.zeros(n_owners, bool)
    chosen[order] = np.cumsum(costs[order]) <= limit
    return np.flatnonzero(chosen[owners])


@kernel
def _compare(
    block: Indices,
    widths: Offsets,
    own: Sparse,
    shared: Sparse,
    giant: Giant,
    measure: int,
    scales: Floats,
    shrinkage: float,
    sign: float,
    sums: Floats,
    out: Rows,
    gaps: Floats,
) -> None:
    """Fill `out` with the strength of every other that shares a rating with each in `block`.

    `scales` holds 1 / length for cosine, and the number of ratings for Jaccard. `sums` is zeros
    to work in: n and one sum for most measures; n, xy, x, y, xx and yy for Pearson's r.
    """
    others, values, found, end = shared.columns, shared.values, out.items, 0
    for row, owner in enumerate(block):
        start, meets_most = end, widths[row] == len(sums)
        if meets_most:  # noting each as it is met would then cost more than looking at all
            end += len(sums)
            for each in range(len(sums)):
                found[start + each] = each
        for entry in range(own.starts[owner], own.starts[owner + 1]):
            if entry == giant.entries[owner]:
                continue
            via, x = own.columns[entry], own.values[entry]
            for term in range(uintp(shared.starts[via]), uintp(shared.starts[via + 1])):
                other, y = uintp(others[term]), values[term]
                if not meets_most:
                    found[uintp(end)] = other
                    end += sums[other, 0] == 0  # keeps the other if it is new, without a branch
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
        if giant.entries[owner] >= 0:
            end = add_giant(giant, own.values[giant.entries[owner]], sums, found, start, end)
        met, end = end, start
        for place in range(uintp(start), uintp(met)):
            other = uintp(found[place])
            n, total = sums[other, 0], sums[other, 1]
            sums[other, 0] = sums[other, 1] = 0
            trust = n / (n + shrinkage)
            if measure == _PEARSON:
                x, y, xx, yy = sums[other, 2], sums[other, 3], sums[other, 4], sums[other, 5]
                sums[other, 2] = sums[other, 3] = sums[other, 4] = sums[other, 5] = 0
                x_spread, y_spread = n * xx - x * x, n * yy - y * y
                varied = (x_spread > 1e-12 * n * xx) & (y_spread > 1e-12 * n * yy)
                spread = np.sqrt(x_spread * y_spread)  # 0 if both are tiny
                strength = (n * total - x * y) / spread if varied & (spread > 0) else 0.0
                trust = (n - 1) / (n - 1 + shrinkage)
            elif measure == _COSINE:
                strength = total * scales[owner] * scales[other]
            elif measure == _MSD:
                strength = n / (n + total)
            elif measure == _JACCARD:
                strength = n / (scales[owner] + scales[other] - n)
            else:
                strength = n
            at, strength = uintp(end), sign * strength * trust
            found[at], out.scores[at], out.support[at], gaps[at] = other, strength, n, total / n
            end += strength > 1e-12  # anything less is rounding error
        out.starts[row + 1] = end
