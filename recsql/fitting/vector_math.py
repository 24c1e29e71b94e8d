"""Arithmetic on vectors of 32-bit floats, compiled into the loops that call it."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Number = float | np.float32

# For the parts of a kernel. Their sums may be reordered, which lets them use vector instructions;
# the order is fixed when they are compiled, so results still repeat. They allocate nothing, so they
# go without reference counts (`_nrt`), which for views of rows took a third of the time.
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
    for f in range(len(a)):
        total[f] += np.float32(scale) * a[f]
