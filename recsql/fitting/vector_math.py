"""Arithmetic on vectors of 32-bit floats, compiled into the loops that call it."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Singles = NDArray[np.float32]  # single precision, where `Floats` is double precision
Number = float | np.float32

# `@inlined` compiles a helper function into the Numba kernels that call it.
# - `fastmath` lets the compiler reorder sums, so that it can use SIMD instructions. The order is
#   fixed at compile time, so results are still reproducible.
# - `_nrt=False` turns off reference counting, which took a third of the time for views of rows.
#   These functions therefore must not allocate arrays.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "_nrt": False}
inlined = njit(forceinline=True, error_model="numpy", **_OPTIONS)


@inlined
def dot(a: Singles, b: Singles) -> np.float32:
    total = np.float32(0)
    for f in range(len(a)):
        total += a[f] * b[f]
    return total


@inlined
def add_scaled(total: Singles, scale: Number, a: Singles) -> None:
    """total += scale * a, in place (BLAS's axpy)."""
    for f in range(len(a)):
        total[f] += np.float32(scale) * a[f]
