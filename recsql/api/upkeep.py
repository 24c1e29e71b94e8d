"""Looking into the file, and mending it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace as replaced
from pathlib import Path
from typing import Any, Literal

from recsql.api.base import Base
from recsql.arguments import File, Id, as_id, as_length
from recsql.errors import DamagedError
from recsql.messages.remedies import call
from recsql.rows import RebuildSummary, Status, Table


class Upkeep(Base):
    def sql(self, query: str, *parameters: object) -> Table:
        """The result of one read-only statement, with a parameter for each `?`.

        Args:
            query: One statement that only reads.
            parameters: A value for each `?`.
        """
        with self.stream(query, *parameters) as (columns, rows):
            return Table(columns, [*rows])

    @contextmanager
    def stream(
        self, query: str, *parameters: object
    ) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
        """Like `sql`, for a `with` block: the columns, and rows fetched as they are read.

        Args:
            query: One statement that only reads.
            parameters: A value for each `?`.
        """
        with self._database.reading() as store, store.inspection.query(query, parameters) as result:
            yield result

    def search(self, text: str, n: int = 10) -> list[str]:
        """The ids of the items with this in their title or id, or as a tag; the likeliest first.

        Args:
            text: What to look for.
            n: How many to list.
        """
        with self._database.reading() as store:
            return store.catalogue.search(text.strip(), as_length(n))

    def rating_count(self, user: Id) -> int:
        """How many ratings a user has; 0 for one who is unknown.

        Args:
            user: The user's id.
        """
        with self._database.reading() as store:
            return store.ratings.count(store.merges.user(as_id(user, "a user")))

    def status(self) -> Status:
        """What the file holds, and which models serve."""
        with self._database.reading() as store:
            return store.inspection.status(self._database.path)

    def check(self) -> list[str]:
        """What is wrong with the file or its stored similarities, with the remedy; else nothing."""
        try:
            with self._database.reading() as store:
                if damage := store.inspection.damage():
                    return [f"The file is damaged ({damage}). Restore a backup."]
                fault = store.totals.check() or store.pairs.check(self._progress)
                fault = fault or store.trend.check()
        except DamagedError as error:
            return [str(error)]
        return [f"{fault} Run {call('rebuild')}."] if fault else []

    def rebuild(
        self,
        engine: Literal["sqlite", "duckdb", "spark"] | None = None,
        *,
        max_pairs: int | None = None,
        neighbors: int | None = None,
        master: str | None = None,
        scratch: File | None = None,
    ) -> RebuildSummary:
        """Recompute the similarities from the ratings.

        Args:
            engine: What runs the self-join. By default, the quickest that is installed.
            max_pairs: Past so many item pairs, each item keeps only its strongest.
            neighbors: How many pairs each item then keeps.
            master: Spark's master URL.
            scratch: A folder for the engine's temporary files.
        """
        from recsql.selfjoin.engine import Engine
        from recsql.training.pairs import settle_pairs

        chosen = Engine(engine, master, None if scratch is None else Path(scratch))
        with self._database.writing() as store:
            store.pairs.set_limit(max_pairs, neighbors)
            done = store.rebuild(chosen, self._progress)
        return replaced(done, notes=settle_pairs(self._database, self._progress))
