"""Prunes an item-to-item matrix that is too large to store to the top k weights of each row."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import in_parallel, spans
from recsql.core.ratings import Floats, Indices, Mask, Offsets, Ratings
from recsql.core.score_rows import BLOCK, Rows, Sparse, barring, pick_best
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress


def most_rated(ratings: Ratings, most: int) -> Indices:
    """The `most` items with the most ratings, in order of item number. Unrated ones are omitted."""
    by_count = np.argsort(-ratings.item_counts, kind="stable")[:most]
    return np.sort(by_count[ratings.item_counts[by_count] > 0]).astype(np.int32)


def largest(sizes: Singles, k: int) -> tuple[Offsets, Offsets]:
    """The (rows, columns) of the k largest values in each row, in CSR order, without zeros."""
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
    """The product first @ second, keeping only the k largest off-diagonal values of each row.

    Only the rows in `items` are computed, a block at a time, so the whole product is never held in
    memory. With `allowed`, only those columns can be kept.
    """
    size = first.shape[0]
    exclude_self = Sparse(np.arange(size + 1), np.arange(size, dtype=np.int32), np.empty(0))
    widths = np.minimum((first[items] != 0) @ np.diff(second.indptr).astype(np.int64), size)

    def multiply(span: slice) -> tuple[Indices, Indices, Floats]:
        block = first[items[span]] @ second
        starts, columns = block.indptr.astype(np.int64), block.indices.astype(np.int32)
        # `pick_best` treats scores that agree to nine decimal places as tied, which would make all
        # tiny weights equal. Their logarithms stay distinct.
        rows = Rows(starts, columns, np.log(block.data), np.zeros(block.nnz, np.int64))
        places, found = pick_best(rows, items[span], exclude_self, k, barring(allowed, size))
        return np.repeat(items[span], found), columns[places], block.data[places]

    blocks, parts = spans(widths, 2 * BLOCK), []
    for block, part in zip(blocks, in_parallel(multiply, blocks), strict=True):
        parts.append(part)
        progress("Linking items", block.stop, len(items))
    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    return csr_array((weights, (sources, targets)), shape=(size, size))


def weight_fields(weights: csr_array) -> dict[str, Any]:
    """The keyword arguments for an `ItemWeights` that ranks by this matrix, with no biases."""
    weights.sort_indices()
    return {
        "starts": weights.indptr.astype(np.int64),
        "columns": weights.indices.astype(np.int32),
        "weights": weights.data.astype(np.float64),
        "item_bias": np.zeros(weights.shape[0]),
        "predicts_ratings": False,
    }
