"""Runs the library's calls off the event loop, worded for HTTP and within the time limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from recsql import BusyError, time_limit
from recsql.messages.remedies import Wording, worded
from recsql.messages.shell_wording import ShellWording
from recsql.web import limits

Result = TypeVar("Result")

TURN, READERS = 0.01, 16
_PARAMETERS = {"cart": "with", "job": "for", "tags": "tag"}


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
    """Reads take turns: short ones side by side lose half their time over the GIL.

    A turn ends after `TURN` seconds and the read goes on beside the next, so a slow one holds up
    none. Writes queue for a thread of their own, so a locked file holds up no read.
    """

    def __init__(self) -> None:
        self._readers, self._writer = ThreadPoolExecutor(READERS), ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()

    async def read(self, job: Callable[[], Result]) -> Result:
        async with self._turn:
            running = asyncio.wrap_future(self._readers.submit(confined, job))
            await asyncio.wait([running], timeout=TURN)
        return await running

    async def write(self, job: Callable[[], Result], seconds: float | None = None) -> Result:
        """Returns only once the job has committed."""
        queued = self._writer.submit(confined, job, seconds)
        # A job can be cancelled only while it has not begun.
        timer = asyncio.get_running_loop().call_later(limits.WRITE_WAIT, queued.cancel)
        await asyncio.wait([ended := asyncio.wrap_future(queued)])
        timer.cancel()
        if ended.cancelled():
            raise BusyError(
                f"Other writes have held the file for {limits.WRITE_WAIT:g} s. "
                "Nothing was changed. Try again."
            )
        return ended.result()
