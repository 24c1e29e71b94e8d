"""A faster way to score many users by `Similarities` in which most item pairs have a weight.

A dense matrix needs no column indices, so the sums can use SIMD instructions. It is processed in
strips of columns, so that a strip stays in the CPU cache from one user to the next.
"""

import numpy as np
from numpy import uintp

from recsql.core.parallel import kernel
from recsql.core.ratings import Floats, Indices, Offsets
from recsql.core.score_rows import Rows, Sparse
from recsql.core.shapes import Similarities

_STRIP = 128


class DenseSimilarities:
    """The weights and co-raters as arrays of strips x items x columns of a strip."""

    def __init__(self, model: Similarities) -> None:
        self.model, n_items = model, len(model.item_bias)
        shape = (-(-n_items // _STRIP), n_items, _STRIP)
        self.weights, self.counts = np.zeros(shape), np.zeros(shape, np.int32)
        sparse = Sparse(model.starts, model.columns, model.weights)
        _fill_dense(sparse, model.co_raters, self.weights, self.counts)

    def rows(self, users: Indices, ratings: Sparse, user_base: Floats) -> Rows:
        item_base = self.model.item_bias
        out = Rows.blank(len(users), len(users) * len(item_base))
        out.starts[:] = np.arange(len(users) + 1) * len(item_base)
        shrink = -1.0 if self.model.shrink is None else float(self.model.shrink)
        scratch = np.empty(_STRIP), np.empty(_STRIP), np.empty(_STRIP, np.int64)
        _sum_strips(
            users, ratings, self.weights, self.counts, shrink, user_base, item_base, *scratch, out
        )
        return out._replace(items=out.items[:-1])


@kernel
def _fill_dense(sparse: Sparse, co_raters: Indices, weights: Floats, counts: Indices) -> None:
    for row in range(len(sparse.starts) - 1):
        for entry in range(uintp(sparse.starts[row]), uintp(sparse.starts[row + 1])):
            strip, column = divmod(sparse.columns[entry], _STRIP)
            weights[strip, row, column] = sparse.values[entry]
            counts[strip, row, column] = co_raters[entry]


@kernel
def _sum_strips(
    users: Indices,
    ratings: Sparse,
    weights: Floats,
    counts: Indices,
    shrink: float,
    user_base: Floats,
    item_base: Floats,
    total: Floats,
    total_weight: Floats,
    support: Offsets,
    out: Rows,
) -> None:
    for strip in range(len(weights)):
        for row, user in enumerate(users):
            for c in range(_STRIP):
                total[c] = total_weight[c] = support[c] = 0
            for entry in range(ratings.starts[user], ratings.starts[user + 1]):
                rated, x = uintp(ratings.columns[entry]), ratings.values[entry]
                for c in range(_STRIP):
                    weight = weights[strip, rated, c]
                    total[c] += weight * x
                    total_weight[c] += abs(weight)
                    support[c] += counts[strip, rated, c]
            for c in range(min(_STRIP, len(item_base) - strip * _STRIP)):
                item = strip * _STRIP + c
                score = total[c] if shrink < 0 else total[c] / (shrink + total_weight[c])
                score += user_base[row] + item_base[item]
                place = out.starts[row] + item
                out.items[place], out.support[place] = item, support[c]
                out.scores[place] = score if support[c] else np.nan
