"""Runs the library's calls off the event loop, worded for HTTP and within the time limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from recsql import BusyError, time_limit
from recsql.remedies import Wording, worded
from recsql.shell_wording import ShellWording
from recsql.web import limits

Result = TypeVar("Result")

READ_WAIT, OTHER_READERS = 0.01, 16
_PARAMETERS = {"cart": "with", "tags": "tag"}


class HttpWording(Wording):
    """An option is a parameter. Anything else takes whoever runs the server, and a shell."""

    def option(self, name: str, value: object) -> str:
        if name in ("path", "timeout"):
            return ShellWording().option(name, value)
        return _PARAMETERS.get(name, name) + ("" if value is ... else f"={value}")

    def call(self, method: str, *arguments: object, **options: object) -> str:
        return ShellWording().call(method, *arguments, **options)


def confined(job: Callable[[], Result], seconds: float | None = None) -> Result:
    with worded(HttpWording()), time_limit(seconds or limits.SECONDS):
        return job()


class Calls:
    """Reads take turns on one thread: short ones on several lose half their time over the GIL.

    Those that wait too long for it move to other threads, so a slow one holds up none. Writes
    queue for a thread of their own, so a locked file holds up no read.
    """

    def __init__(self) -> None:
        self._reader, self._writer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._other_readers = ThreadPoolExecutor(OTHER_READERS)

    async def read(self, job: Callable[[], Result]) -> Result:
        try:
            return await _begun_within(READ_WAIT, self._reader.submit(confined, job))
        except _NotBegun:
            return await asyncio.wrap_future(self._other_readers.submit(confined, job))

    async def write(self, job: Callable[[], Result], seconds: float | None = None) -> Result:
        """Returns only once the job has committed."""
        try:
            return await _begun_within(
                limits.WRITE_WAIT, self._writer.submit(confined, job, seconds)
            )
        except _NotBegun:
            raise BusyError(
                f"Other writes have held the file for {limits.WRITE_WAIT:g} s. "
                "Nothing was changed. Try again."
            ) from None


class _NotBegun(Exception):
    """A job was taken out of its queue, and will never run."""


async def _begun_within(seconds: float, queued: Future[Result]) -> Result:
    timer = asyncio.get_running_loop().call_later(seconds, queued.cancel)
    try:
        return await asyncio.wrap_future(queued)
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise _NotBegun from None
    finally:
        timer.cancel()
