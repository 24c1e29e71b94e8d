"""What the training loops share: vector arithmetic, and BLAS that repeats its results."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Singles = NDArray[np.float32]
Number = float | np.float32

_TURN = RLock()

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


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads, so it gets one and training runs its own.

    The limit is the whole process's, so trainings take turns. Each uses every core anyway.
    """
    with _TURN, threadpool_limits(1, user_api="blas"):
        yield
