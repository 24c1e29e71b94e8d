"""Measurements as the cells and rows of Markdown tables."""

import os
import platform
import re
import sqlite3
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.runner import MEMORY, Failure, Sample, Task

PACKAGES = (
    "numpy",
    "numba",
    "duckdb",
    "pandas",
    "scikit-surprise",
    "cornac",
    "implicit",
    "lenskit",
)


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def header(*cells: str) -> str:
    return f"{row(*cells)}\n|{'---|' * len(cells)}"


def duration(seconds: float) -> str:
    return f"{_rounded(seconds * 1000)} ms" if seconds < 0.1 else f"{_rounded(seconds)} s"


def cell(result: Sample | Failure) -> str:
    if isinstance(result, Failure):
        return str(result)
    parts = [duration(result.seconds)]
    if result.peak:
        parts.append(f"{result.peak / 1e6:,.0f} MB")
    if result.file:
        parts.append(f"file {result.file / 1e6:,.0f} MB")
    return ", ".join(parts)


def side_by_side(tasks: Sequence[Task], results: Sequence[Sample | Failure]) -> list[str]:
    """The cells for recsql, for its peers, and for the ratio to the fastest that finished."""
    own, *others = results
    peers = (f"{task.who}: {cell(result)}" for task, result in zip(tasks[1:], others, strict=True))
    times = [result.seconds for result in others if isinstance(result, Sample)]
    ratio = f"{_rounded(min(times) / own.seconds)}x" if times and isinstance(own, Sample) else "-"
    return [cell(own), "<br>".join(peers), ratio]


def figures(rmse: float | None, ndcg: float | None, seconds: float) -> list[str]:
    return [
        *("-" if value is None else f"{value:.4f}" for value in (rmse, ndcg)),
        duration(seconds),
    ]


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    installed = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in PACKAGES if name in installed)
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{MEMORY / 2**30:.0f} GiB, {platform.system()}. Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}, {versions}."
    )


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.{1 if number >= 10 else 2}f}"
