"""Inverts a large symmetric positive definite matrix in place, on all cores."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from recsql.core.parallel import in_parallel
from recsql.fitting.vector_math import Singles
from recsql.messages.progress import Progress

_BLOCK = 384


def blocks_of(size: int) -> list[slice]:
    """Cut `range(size)` into blocks. Their size does not depend on the number of threads."""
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
    """The inverse of G + ridge * I, for a Gram matrix G of `size` rows.

    `fill(rows, out)` must write those rows of G into `out`, which starts as zeros.
    """
    gram, blocks = np.zeros((size, size), np.float32), blocks_of(size)
    filled = in_parallel(lambda block: fill(block, gram[block]), blocks)
    for block, _ in zip(blocks, filled, strict=True):
        progress("Comparing", block.stop, size)
    np.fill_diagonal(gram, gram.diagonal() + ridge)
    invert(gram, progress)
    return gram


def invert(matrix: Singles, progress: Progress) -> None:
    """Invert in place by blocked Gauss-Jordan elimination, in the form of the sweep operator.

    Sweeping keeps the matrix symmetric, so only the blocks on and below the diagonal are updated,
    which halves the work. It leaves the negated inverse; the last loop negates and mirrors that.
    """
    # LAPACK's spotrf and spotri do the same job, but on several threads their rounding depends on
    # the number of threads, and a model must be the same on any number of cores. On one thread they
    # take 1.4 to 1.6 times as long as this does on two cores (4.3 s against 2.7 s for 7,000 rows).
    blocks = blocks_of(len(matrix))

    def eliminate(panel: Singles, inverse: Singles, pivot: slice, rows: slice) -> None:
        scaled = panel[rows] @ inverse
        matrix[rows, : rows.stop] -= scaled @ panel[: rows.stop].T
        if rows.start > pivot.start:
            matrix[rows, pivot] = scaled
        else:
            pivot_rows[:, rows] = scaled.T

    for pivot in blocks:
        panel = np.vstack([matrix[pivot, : pivot.start].T, matrix[pivot.start :, pivot]])
        inverse = np.linalg.inv(panel[pivot].astype(np.float64)).astype(np.float32)
        pivot_rows = matrix[pivot]
        others = [rows for rows in reversed(blocks) if rows != pivot]
        list(in_parallel(partial(eliminate, panel, inverse, pivot), others))
        matrix[pivot, pivot] = -inverse
        progress("Solving", pivot.stop, len(matrix))
    for rows in blocks:
        matrix[rows, : rows.stop] *= -1
        matrix[: rows.start, rows] = matrix[rows, : rows.start].T
