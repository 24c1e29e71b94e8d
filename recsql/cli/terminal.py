"""Everything that reaches the terminal: results, notes, and the progress bar between them."""

import re
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

import click

# Control characters, line separators, and the marks that reorder the text around them.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
PATIENCE = 0.3  # seconds of work before a bar is worth its flicker
LINE_SECONDS = 10  # between two lines of progress, where there is no terminal to show a bar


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
    """Shows the step last reported on stderr: as a bar on a terminal, else as a line now and then.

    A thread prints those lines, since a step may run for long without reporting.
    """

    def __init__(self) -> None:
        self._shown: Any = None
        self._label = ""
        self._since = time.monotonic()
        self._lock = threading.Lock()
        self._step = ""
        self._stop_lines: threading.Event | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            self._log(f"{label}, {done / total:.0%}" if total else label)
        elif time.monotonic() - self._since >= PATIENCE:
            self._draw(label, done, total)

    def _log(self, step: str) -> None:
        with self._lock:
            self._step = step
            if self._stop_lines is None:
                self._stop_lines = stop = threading.Event()
                threading.Thread(target=self._print_lines, args=[stop], daemon=True).start()

    def _print_lines(self, stop: threading.Event) -> None:
        while not stop.wait(LINE_SECONDS):
            with self._lock, suppress(OSError):  # a closed pipe must not disturb the job
                if not stop.is_set():
                    click.echo(f"{time.strftime('%H:%M:%S')} {printable(self._step)}", err=True)

    def _draw(self, label: str, done: int, total: int) -> None:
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
            if self._stop_lines is not None:
                self._stop_lines.set()
            self._shown, self._stop_lines, self._since = None, None, time.monotonic()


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
