"""The open file, which every group of methods shares."""

from __future__ import annotations

from pathlib import Path
from typing import Self

from recsql.arguments import File
from recsql.messages.progress import Progress, silent
from recsql.serving.model_cache import ModelCache
from recsql.store import open_database


class Base:
    def __init__(
        self,
        path: File = "recsql.db",
        *,
        timeout: float = 30,
        progress: Progress = silent,
        in_memory: bool | None = None,
    ) -> None:
        """Nothing is opened until the first call.

        Args:
            path: The SQLite file.
            timeout: How many seconds a write waits for another program's.
            progress: Called with a label, the work done and the total, during long jobs.
            in_memory: Load each trained model for its first list, or never; by default, once that
                pays.
        """
        self._database = open_database(Path(path), timeout)
        self._progress = progress
        self._cache = ModelCache(in_memory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the whole database in its one file."""
        self._database.close()

    def checkpoint(self) -> None:
        """Copy committed writes from the WAL into the file, so that no later one stops to do it."""
        self._database.checkpoint()

    def ping(self) -> None:
        """Raise unless the file can be read. Like any call, it notices a replaced file."""
        with self._database.reading():
            pass
