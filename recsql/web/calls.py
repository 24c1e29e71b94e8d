"""Runs the library's calls off the event loop, worded for HTTP and within the time limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from recsql import BusyError, time_limit
from recsql.remedies import Wording, worded
from recsql.shell_wording import ShellWording
from recsql.web import limits

Result = TypeVar("Result")

READERS = 8  # so that a few slow requests hold up no quick one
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
    """Writes queue for one thread of their own, so that a locked file holds up no read."""

    def __init__(self) -> None:
        self._readers, self._writer = ThreadPoolExecutor(READERS), ThreadPoolExecutor(1)

    def read(self, job: Callable[[], Result]) -> asyncio.Future[Result]:
        return asyncio.get_running_loop().run_in_executor(self._readers, confined, job)

    async def write(self, job: Callable[[], Result], seconds: float | None = None) -> Result:
        """Returns only once the job has committed. One that is refused has not begun."""
        queued = self._writer.submit(confined, job, seconds)
        done: asyncio.Future[Any] = asyncio.wrap_future(queued)
        await asyncio.wait([done], timeout=limits.WRITE_WAIT)
        if queued.cancel():
            raise BusyError(
                f"Other writes have held the file for {limits.WRITE_WAIT:g} s. "
                "Nothing was changed. Try again."
            )
        return await done
