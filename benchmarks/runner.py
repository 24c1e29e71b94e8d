"""Runs commands as child processes, under limits, and takes their time and peak memory.

A child's peak memory starts from its parent's, so the parent never holds any ratings.
"""

import json
import os
import re
import resource
import signal
import statistics
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Timer
from time import perf_counter

Command = tuple[str, ...]  # the arguments of `python -m`; {user} and the like are filled in

ROOT = Path(__file__).resolve().parent.parent
NUMBA_CACHE = ROOT / "benchmarks" / "__pycache__" / "numba"
MEMORY = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
FRESH = "fresh.db"  # a database that is gone again after each run
PATIENCE = 20  # seconds in all, after which a contender is not repeated
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_CAUSES = {
    "out of memory": r"MemoryError|bad_alloc|[Oo]ut of [Mm]emory|allocate|allocation",
    "refused": r"^Error: |^recsql\.errors\.",
    "not installed": r"^ModuleNotFoundError",
}


class Failure(Exception):
    """A run with no result. The text is what the table shows in its place."""


@dataclass(frozen=True)
class Limits:
    """For each process. The cap is on address space, so that a huge allocation fails at once."""

    seconds: float
    gigabytes: float


@dataclass(frozen=True)
class Task:
    """One contender's way to do a job. Only `commands` are timed."""

    commands: tuple[Command, ...]
    who: str = "recsql"
    needs: tuple[Command, ...] = ()  # run once for each data set
    before: tuple[Command, ...] = ()  # each run
    after: tuple[Command, ...] = ()
    inner: bool = False  # the command prints the time that counts
    cold: bool = False  # with nothing compiled yet


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak: int | None  # bytes; None if only a part of the process was timed
    file: int | None = None  # bytes of a database made from nothing


class Bench:
    """A folder in which commands run."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self.facts: dict[str, object] = {}
        self._needs: dict[Command, Failure | None] = {}

    def prepare(self, *command: str) -> None:
        """Run a command that writes the inputs and prints the facts that later ones refer to."""
        self._spawn(command, NUMBA_CACHE)
        self.facts = json.loads(self.printed())
        (self.folder / "facts.json").write_text(self.printed())

    def printed(self) -> str:
        """The last line from the last command."""
        return (self.folder / "stdout").read_text().splitlines()[-1]

    def compare(self, tasks: Sequence[Task], repeats: int) -> list[Sample | Failure]:
        """Each task's median run. They take turns, so that a busy moment costs them alike.

        A first run of each warms the caches, and counts only if it leaves no time for another.
        """
        samples: dict[Task, list[Sample]] = {task: [] for task in tasks}
        failures: dict[Task, Failure] = {}
        spent = dict.fromkeys(tasks, 0.0)
        for task in [*tasks] * (1 + repeats):
            if task in failures or spent[task] > PATIENCE:
                continue
            try:
                self._provide(task.needs)
                start = perf_counter()
                samples[task].append(self.run(task))
                spent[task] += perf_counter() - start
            except Failure as failure:
                failures[task] = failure
        return [failures.get(task) or _median(samples[task][1:] or samples[task]) for task in tasks]

    def run(self, task: Task) -> Sample:
        cache = self.folder / f"numba-{perf_counter()}" if task.cold else NUMBA_CACHE
        fresh = self.folder / FRESH
        for command in task.before:
            self._execute(command)
        try:
            steps = [self._execute(command, cache) for command in task.commands]
            if task.inner:
                return Sample(float(self.printed()), None)
            seconds, peaks = zip(*steps, strict=True)
            return Sample(
                sum(seconds), max(peaks), fresh.stat().st_size if fresh.exists() else None
            )
        finally:
            for file in self.folder.glob(f"{FRESH}*"):
                file.unlink()
            for command in task.after:
                with suppress(Failure):  # there may be nothing to undo
                    self._execute(command)

    def _provide(self, needs: Sequence[Command]) -> None:
        for command in needs:
            if command not in self._needs:
                try:
                    self._execute(command)
                    self._needs[command] = None
                except Failure as failure:
                    self._needs[command] = failure
            if known := self._needs[command]:
                raise known

    def _execute(self, command: Command, cache: Path = NUMBA_CACHE) -> tuple[float, int]:
        return self._spawn([part.format_map(self.facts) for part in command], cache)

    def _spawn(self, command: Sequence[str], cache: Path) -> tuple[float, int]:
        cap = int(self.limits.gigabytes * 1e9)
        settings = {"PYTHONPATH": ROOT, "NUMBA_CACHE_DIR": cache, "RECSQL_DB": "recsql.db"}
        settings |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": ""}  # as users have them
        with (self.folder / "stdout").open("w") as out, (self.folder / "stderr").open("w") as err:
            start = perf_counter()
            child = subprocess.Popen(
                [sys.executable, "-m", *command],
                cwd=self.folder,
                env=os.environ | {name: str(value) for name, value in settings.items()},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                process_group=0,  # so that its workers end with it
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
            )
        timer = Timer(self.limits.seconds, _end, [child])
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        finally:
            timer.cancel()
            timer.join()
            _end(child)
        if child.returncode and seconds >= self.limits.seconds:
            raise Failure(f"over {self.limits.seconds:g} s")
        if child.returncode:
            raise self._failure(command, child.returncode)
        return seconds, usage.ru_maxrss * _RSS_UNIT

    def _failure(self, command: Sequence[str], code: int) -> Failure:
        lines = (self.folder / "stderr").read_text(errors="replace").strip().splitlines()
        ending = "\n".join(lines[-3:]) or f"exit code {code}"
        print(f"{' '.join(command)}: {ending.splitlines()[-1]}", file=sys.stderr)
        causes = (cause for cause, sign in _CAUSES.items() if re.search(sign, ending, re.MULTILINE))
        return Failure(next(causes, "failed"))


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def _median(samples: Sequence[Sample]) -> Sample:
    """The median time, with the highest peak."""
    largest = max(samples, key=lambda sample: sample.peak or 0)
    return replace(largest, seconds=statistics.median(sample.seconds for sample in samples))
