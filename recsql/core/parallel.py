"""Compiled loops, and the threads that run them.

Numba's own parallel layer aborts the process when two threads enter it at once, as those of a web
application do. Kernels here release the GIL and run on an ordinary thread pool instead.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Job = TypeVar("Job")
Result = TypeVar("Result")

_BLAS_LOCK = RLock()
_KERNEL_FOLDERS = ("core", "selfjoin", "fitting", "algorithms", "evaluation")


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a function on its first call, and keep the code on disk if anywhere is writable.

    Numba invalidates its cache only when the function's own file changes, although the compiled
    code inlines functions and constants from other files. Cache files are named after the function,
    so a digest of all the folders that hold kernels is appended to its name.
    """
    from numba import config, njit

    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    function.__qualname__ += f"_{_source_digest()}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        compiled = njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's directory nor the user's cache can be written
        return njit(**options)(function)
    _delete_stale_code(compiled.stats.cache_path)
    with suppress(ImportError, AttributeError):  # it relies on Numba's private API
        _load_without_compiler(compiled)
    with suppress(AttributeError):
        _recompile_if_damaged(compiled._cache)
    return compiled


def _load_without_compiler(compiled: Any) -> None:
    """Load cached code without importing Numba's compiler, which takes a fifth of a second.

    Numba would import it anyway, but our kernels need only its memory allocator.
    """
    from numba.core.runtime import rtsys

    start_allocator, load = rtsys.initialize, compiled._cache._load_overload

    def load_overload(signature: object, context: object) -> object:
        start_allocator(context)
        return load(signature, context)

    compiled._cache.load_overload = load_overload


def _recompile_if_damaged(code_cache: Any) -> None:
    """Compile again, rather than fail, when a cache file is damaged or cannot be written.

    Damaged machine code would crash the process, so each file ends with a checksum, which
    unpickling ignores.
    """
    files, load, save = code_cache._cache_file, code_cache.load_overload, code_cache.save_overload
    dump, load_data, data_path = files._dump, files._load_data, files._data_path

    def dump_with_checksum(content: object) -> bytes:
        data = dump(content)
        return data + sha256(data).digest()

    def load_checked_data(name: str) -> object:
        data = Path(data_path(name)).read_bytes()
        return load_data(name) if sha256(data[:-32]).digest() == data[-32:] else None

    def load_overload(signature: object, context: object) -> object:
        try:
            return load(signature, context)
        except Exception:  # unpickling a damaged index can raise nearly anything
            with suppress(OSError):
                code_cache.flush()
            return None

    def save_overload(signature: object, code: object) -> None:
        with suppress(Exception):
            save(signature, code)

    files._dump, files._load_data = dump_with_checksum, load_checked_data
    code_cache.load_overload, code_cache.save_overload = load_overload, save_overload


@cache
def _source_digest() -> str:
    """A hash of the kernels' source. File times will not do: installers may set them all alike."""
    package = Path(__file__).parents[1]
    files = sorted(file for name in _KERNEL_FOLDERS for file in (package / name).glob("[!.]*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


@cache
def _delete_stale_code(folder: str) -> None:
    """Delete the code that was compiled from older source.

    Numba keeps a cache folder for each source folder, so every file in this one is ours.
    """
    for file in Path(folder).glob("*.nb[ic]"):
        if _source_digest() not in file.name:
            with suppress(OSError):  # another process got there first, or another user owns it
                file.unlink()


@contextmanager
def compiler_starting() -> Iterator[None]:
    """Load Numba on another core, which takes a fifth of a second, while the block waits on I/O.

    The block must not import Numba: two threads importing one package can each see half of it.
    """

    with ThreadPoolExecutor(1) as pool:
        pool.submit(_run_a_kernel)
        yield


@cache
def _run_a_kernel() -> None:
    kernel(_nothing)()


def _nothing() -> int:
    return 0


def thread_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """The result of each job, in order, computed on every core."""
    if len(jobs) <= 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(thread_count())
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the queue


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, because its rounding depends on the number of threads.

    Training runs its own threads instead. The limit applies to the whole process, so a lock lets
    only one training run at a time. Each uses every core anyway.
    """
    from threadpoolctl import threadpool_limits

    with _BLAS_LOCK, threadpool_limits(1, user_api="blas"):
        yield


def spans(costs: NDArray[Any], budget: float) -> list[slice]:
    """Split rows into consecutive slices that each cost about `budget`. There is at least one."""
    run = (np.cumsum(costs) - costs) // budget
    cuts = np.flatnonzero(run[1:] != run[:-1]) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(costs)])]
