"""What the training loops share: vector arithmetic, and BLAS that repeats its results."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import numpy as np
from numba import njit
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Singles = NDArray[np.float32]

# For the parts of a kernel. Their sums may be reordered, which lets them use vector instructions;
# the order is fixed when they are compiled, so results still repeat.
inlined = njit(forceinline=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


@inlined
def dot(a: Singles, b: Singles) -> np.float32:
    total = np.float32(0)
    for f in range(len(a)):
        total += a[f] * b[f]
    return total


@inlined
def add_scaled(total: Singles, scale: float, a: Singles) -> None:
    for f in range(len(a)):
        total[f] += np.float32(scale) * a[f]


class _BlasLimit:
    """BLAS rounds differently on more threads, so it gets one and training runs its own.

    The limit is the whole process's: it is lifted when the last training that needs it ends.
    """

    def __init__(self) -> None:
        self._lock, self._limits, self._holders = Lock(), ExitStack(), 0

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._lock:
            self._limits.enter_context(threadpool_limits(1, user_api="blas"))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limits.close()


one_blas_thread = _BlasLimit().hold
