"""Keeps the k strongest weights of each item, from a matrix too large to keep whole."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings
from recsql.core.score_rows import BLOCK, Rows, Sparse, barring, pick_best
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress


def most_rated(ratings: Ratings, most: int) -> Indices:
    """Up to `most` of the rated items, ascending."""
    by_count = np.argsort(-ratings.item_counts, kind="stable")[:most]
    return np.sort(by_count[ratings.item_counts[by_count] > 0]).astype(np.int32)


def largest(sizes: Singles, k: int) -> tuple[Offsets, Offsets]:
    """The places of the k largest in each row, in order, leaving out zeros."""
    cut = max(sizes.shape[1] - k, 0)
    columns = np.sort(np.argpartition(sizes, cut, axis=1)[:, cut:], axis=1)
    rows, places = np.nonzero(np.take_along_axis(sizes, columns, axis=1))
    return rows, columns[rows, places]


def strongest_products(
    first: csr_array,
    second: csr_array,
    items: Indices,
    k: int,
    progress: Progress,
    allowed: Mask | None = None,
) -> csr_array:
    """These items' rows of first @ second: the k largest of each, off the diagonal."""
    size = first.shape[0]
    itself = Sparse(np.arange(size + 1), np.arange(size, dtype=np.int32), np.empty(0))
    widths = np.minimum((first[items] != 0) @ np.diff(second.indptr).astype(np.int64), size)

    def multiply(span: slice) -> tuple[Indices, Indices, Floats]:
        block = first[items[span]] @ second
        starts, ends = block.indptr.astype(np.int64), block.indices.astype(np.int32)
        # Logarithms, because lists treat numbers that agree to nine places as tied.
        rows = Rows(starts, ends, np.log(block.data), np.zeros(block.nnz, np.int64))
        places, found = pick_best(rows, items[span], itself, k, barring(allowed, size))
        return np.repeat(items[span], found), ends[places], block.data[places]

    blocks, parts = spans(widths, 2 * BLOCK), []
    for block, part in zip(blocks, in_parallel(multiply, blocks), strict=True):
        parts.append(part)
        progress("Linking items", block.stop, len(items))
    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    return csr_array((weights, (sources, targets)), shape=(size, size))


def weight_fields(weights: csr_array) -> dict[str, Any]:
    """The fields of an `ItemWeights` that ranks by this matrix alone."""
    weights.sort_indices()
    return {
        "starts": weights.indptr.astype(np.int64),
        "columns": weights.indices.astype(np.int32),
        "weights": weights.data.astype(np.float64),
        "item_bias": np.zeros(weights.shape[0]),
        "predicts_ratings": False,
    }
