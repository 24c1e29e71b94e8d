"""Starts a server on loopback, and asks it as cheaply as Python can, to leave it the processor."""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

HOST = "127.0.0.1"


@contextmanager
def server(*command: str) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """`python -m COMMAND`, and the port in the address that it prints."""
    arguments = [sys.executable, "-m", *command]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(rf"http://{HOST}:(\d+)", line) for line in process.stdout or ())
            yield process, int(next(filter(None, addresses))[1])
        finally:
            process.kill()


class Client:
    """Keeps its connections open, and opens another whenever all are in use."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def ask(self, target: str, rows: object = None) -> tuple[int, bytes]:
        """The status and the body of a GET or, with `rows`, of a POST."""
        link = self._idle.pop() if self._idle else await asyncio.open_connection(HOST, self._port)
        reader, writer = link
        if reader.at_eof():  # the server has closed it for being idle
            writer.close()
            return await self.ask(target, rows)
        method, body = ("GET", "") if rows is None else ("POST", json.dumps(rows))
        writer.write(
            f"{method} {target} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        self._idle.append(link)
        return int(head.split()[1]), answer
