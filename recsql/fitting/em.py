"""Expectation-maximization for models where each rating comes from one of a few latent classes."""

import numpy as np

from recsql.core.parallel import in_parallel, kernel
from recsql.core.ratings import Indices, Offsets
from recsql.fitting.sparse_rows import SparseRows
from recsql.fitting.vector_math import Singles, add_scaled, dot


def expected_counts(side: SparseRows, own: Singles, other: Singles) -> Singles:
    """The E-step: the expected count of each row (a user or an item) in each latent class.

    Each of a row's values is divided among the classes z in proportion to
    own[row, z] * other[column, z].
    """
    counts = np.zeros_like(own)

    def count(span: slice) -> None:
        _add_responsibilities(*side.entries(span), own[span], other, counts[span])
        counts[span] *= own[span]

    list(in_parallel(count, side.spans))
    return counts


def normalized(counts: Singles, axis: int) -> Singles:
    """Counts as probabilities, smoothed a little because EM can never raise a probability of 0."""
    counts = counts + np.float32(1e-9)
    return counts / counts.sum(axis=axis, keepdims=True, dtype=np.float64).astype(np.float32)


@kernel
def _add_responsibilities(
    starts: Offsets, columns: Indices, values: Singles, own: Singles, other: Singles, out: Singles
) -> None:
    for row in range(len(own)):
        for n in range(starts[row], starts[row + 1]):
            column_weights = other[columns[n]]
            add_scaled(
                out[row],
                values[n] / (dot(own[row], column_weights) + np.float32(1e-30)),
                column_weights,
            )
