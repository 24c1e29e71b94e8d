"""The E-step of models in which each rating comes from one of a few hidden classes."""

import numpy as np

from recsql.core.parallel import in_parallel, kernel
from recsql.core.ratings import Indices, Offsets
from recsql.fitting.sparse_rows import SparseRows
from recsql.fitting.vector_math import Singles, add_scaled, dot


def expected_counts(side: SparseRows, own: Singles, other: Singles) -> Singles:
    """Each row's values, shared among the classes z by own[row, z] * other[column, z]."""
    counts = np.zeros_like(own)

    def count(span: slice) -> None:
        _share(*side.entries(span), own[span], other, counts[span])
        counts[span] *= own[span]

    list(in_parallel(count, side.spans))
    return counts


def normalized(counts: Singles, axis: int) -> Singles:
    """Counts as probabilities. None is 0, which EM could never leave."""
    counts = counts + np.float32(1e-9)
    return counts / counts.sum(axis=axis, keepdims=True, dtype=np.float64).astype(np.float32)


@kernel
def _share(
    starts: Offsets, columns: Indices, values: Singles, own: Singles, other: Singles, out: Singles
) -> None:
    for row in range(len(own)):
        for n in range(starts[row], starts[row + 1]):
            partner = other[columns[n]]
            add_scaled(out[row], values[n] / (dot(own[row], partner) + np.float32(1e-30)), partner)
