"""The choice of what runs the self-join."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from recsql.core.size import Size
from recsql.errors import InputError
from recsql.remedies import option
from recsql.selfjoin import Pairs, Triples, duck, spark

SQLITE_JOINS = 200_000  # joined rows that SQLite sums in the time that DuckDB takes to load


@dataclass(frozen=True)
class Engine:
    """With no name, the size of the data decides."""

    name: str | None = None
    master: str | None = None
    scratch: Path | None = None

    def __post_init__(self) -> None:
        if self.name not in (None, "sqlite", "duckdb", "spark"):
            raise InputError(f"There is no engine {self.name!r}. Choose sqlite, duckdb or spark.")
        if self.name == "spark":
            spark.require(self.master, self.scratch)
        elif self.master or self.scratch:
            raise InputError(
                f"{option('master')} and {option('scratch')} are for Spark. "
                f"Add {option('engine', 'spark')}."
            )

    def name_for(self, size: Size) -> str:
        return self.name or ("sqlite" if size.joined_rows <= SQLITE_JOINS else "duckdb")

    def item_pairs(self, ratings: Triples) -> AbstractContextManager[Iterator[Pairs]]:
        """For an engine other than SQLite, which needs no arrays."""
        if self.name == "spark":
            return spark.item_pairs(ratings, self.master, self.scratch)
        return duck.item_pairs(ratings, for_writer=True)
