"""Inverts a large symmetric positive definite matrix in place, on all cores.

LAPACK's threads round differently as their number changes. Fixed blocks do not.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import in_parallel
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress

_BLOCK = 384


def blocks_of(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]


def inverse_gram(
    rows: csr_array, transposed: csr_array, ridge: float, progress: Progress
) -> Singles:
    """The inverse of rows @ transposed + ridge * I."""

    def fill(block: slice, out: Singles) -> None:
        (rows[block] @ transposed).toarray(out=out)

    return ridge_inverse(rows.shape[0], fill, ridge, progress)


def ridge_inverse(
    size: int, fill: Callable[[slice, Singles], None], ridge: float, progress: Progress
) -> Singles:
    """The inverse of G + ridge * I, where `fill` writes some rows of G over zeros."""
    gram, blocks = np.zeros((size, size), np.float32), blocks_of(size)
    filled = in_parallel(lambda block: fill(block, gram[block]), blocks)
    for block, _ in zip(blocks, filled, strict=True):
        progress("Comparing", block.stop, size)
    np.fill_diagonal(gram, gram.diagonal() + ridge)
    invert(gram, progress)
    return gram


def invert(matrix: Singles, progress: Progress) -> None:
    """Gauss-Jordan by blocks, as the sweep operator, which keeps the matrix symmetric.

    Only the blocks on and below the diagonal are kept current until the end, which halves the work.
    """
    blocks = blocks_of(len(matrix))

    def eliminate(panel: Singles, inverse: Singles, pivot: slice, rows: slice) -> None:
        scaled = panel[rows] @ inverse
        matrix[rows, : rows.stop] -= scaled @ panel[: rows.stop].T
        if rows.start > pivot.start:
            matrix[rows, pivot] = scaled
        else:
            beside[:, rows] = scaled.T

    for pivot in blocks:
        panel = np.vstack([matrix[pivot, : pivot.start].T, matrix[pivot.start :, pivot]])
        inverse = np.linalg.inv(panel[pivot].astype(np.float64)).astype(np.float32)
        beside = matrix[pivot]
        others = [rows for rows in reversed(blocks) if rows != pivot]
        list(in_parallel(partial(eliminate, panel, inverse, pivot), others))
        matrix[pivot, pivot] = -inverse
        progress("Solving", pivot.stop, len(matrix))
    for rows in blocks:
        matrix[rows, : rows.stop] *= -1
        matrix[: rows.start, rows] = matrix[rows, : rows.start].T
