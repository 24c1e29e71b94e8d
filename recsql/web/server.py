"""Listens on a port until it is told to stop, and meanwhile has the models refreshed."""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import uvicorn

from recsql import InputError, NotFoundError, Recommender, RecsqlError, ResourceError
from recsql.messages.remedies import option
from recsql.web.access import is_loopback
from recsql.web.app import application

WATCH_SECONDS = 0.1


@contextmanager
def listening(host: str, port: int, key: str | None) -> Iterator[socket.socket]:
    if not key and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host or 'every address'}. Set RECSQL_API_KEY to a long "
            f"random secret, or leave out {option('host')}."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise ResourceError(
            f"Cannot listen on {host} port {port}: {cause}. "
            f"Choose another with {option('host')} or {option('port')}."
        ) from error
    with listener:
        # Connections inherit this. Without it, a response's body waits 40 ms for the client to
        # acknowledge its headers, since asyncio sets it only on listeners of its own making.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def prepare(recommender: Recommender) -> bool:
    """Load the default model before the first request needs it. Returns whether the file is new."""
    try:
        with suppress(InputError):  # a model that serves no visitors
            recommender.recommend(ratings={})
    except NotFoundError:
        recommender.write_ratings([])
        return True
    return False


def serve(recommender: Recommender, key: str | None, listener: socket.socket) -> None:
    """Returns on Ctrl-C or SIGTERM, once the requests in hand are answered."""
    warnings.filterwarnings("ignore", "Passed over")
    config = uvicorn.Config(
        application(recommender, key),
        log_level="warning",
        access_log=False,  # addresses hold users' ids
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,
    )
    gc.freeze()  # or each full collection would hold up requests while it walks the libraries
    # Uvicorn raises the signal again when it has stopped, and the file is still to be closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _watching(recommender), suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


@contextmanager
def _watching(recommender: Recommender) -> Iterator[None]:
    """Notice a replaced file even while idle: until then, other programs find the old one's WAL."""
    stopped = threading.Event()

    def watch() -> None:
        while not stopped.wait(WATCH_SECONDS):
            with suppress(RecsqlError):  # requests will tell of it
                recommender.ping()

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


@contextmanager
def repeating(arguments: Sequence[str], seconds: float) -> Iterator[None]:
    """Run a recsql command in a process of its own, so long after each run has ended."""
    stopped, children = threading.Event(), list[subprocess.Popen[bytes]]()
    starting = threading.Lock()
    lower: Callable[..., None] | None = getattr(os, "setpriority", None)

    def repeat() -> None:
        while not stopped.wait(seconds):
            with starting:
                if stopped.is_set():
                    return
                # -P: a folder called recsql in the working directory is not the program.
                children[:] = [subprocess.Popen([sys.executable, "-P", "-m", "recsql", *arguments])]
            if lower:  # requests come first
                lower(os.PRIO_PROCESS, children[0].pid, 10)
            children[0].wait()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        with starting:
            stopped.set()
            for child in children:
                child.terminate()
        thread.join()
