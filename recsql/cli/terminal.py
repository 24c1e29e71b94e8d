"""Everything that reaches the terminal: results, notes, and the progress bar between them."""

import re
import sys
import threading
import time
from collections.abc import Iterable
from itertools import islice
from typing import Any

import click

# Control characters, line separators, and the marks that reorder the text around them.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
PATIENCE = 0.3  # seconds of work before a bar is worth its flicker


def printable(text: str) -> str:
    """Text in which nothing can command a terminal or begin another line."""
    return UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def note(*lines: str) -> None:
    """Tell the user something that is not a result."""
    bar.clear()
    for line in lines:
        click.echo(printable(line), err=True)


def say(*lines: str) -> None:
    """Print lines of a result."""
    write(f"{printable(line)}\n" for line in lines)


def write(texts: Iterable[str]) -> None:
    """Print text that is already safe, as it comes."""
    rest = iter(texts)
    while chunk := "".join(islice(rest, 2000)):
        if sys.stdout.isatty():
            bar.clear()
        sys.stdout.write(chunk)
    sys.stdout.flush()


class Bar:
    """One progress bar on stderr, if that is a terminal. It shows the step last reported."""

    def __init__(self) -> None:
        self._shown: Any = None
        self._label = ""
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def __call__(self, label: str, done: int, total: int) -> None:
        if time.monotonic() - self._since < PATIENCE or not sys.stderr.isatty():
            return
        with self._lock:
            if self._shown is None:
                self._shown, self._label = _start(), ""
            if label != self._label:
                for task in self._shown.task_ids:
                    self._shown.remove_task(task)
                self._shown.add_task(printable(label))
                self._label = label
            self._shown.update(self._shown.task_ids[0], completed=done, total=total or None)

    def clear(self) -> None:
        with self._lock:
            if self._shown is not None:
                self._shown.stop()
            self._shown, self._since = None, time.monotonic()


def _start() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    shown = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    shown.start()
    return shown


bar = Bar()
