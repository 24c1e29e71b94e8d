"""The choice of what runs the self-join."""

from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from recsql.core.size import Size
from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.selfjoin import Pairs, Triples, duck, spark
from recsql.selfjoin.cut import Cut

SQLITE_JOINS = 200_000  # joined rows that SQLite sums in the time that DuckDB takes to load


@dataclass(frozen=True)
class Engine:
    """SQLite, DuckDB or Spark. With no name, the size of the data decides."""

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

    def name_for(self, size: Size, cut: bool) -> str:
        if self.name or cut:
            return self.name or "numba"
        return "sqlite" if size.joined_rows <= SQLITE_JOINS else "duckdb"

    def item_pairs(self, ratings: Triples) -> AbstractContextManager[Iterator[Pairs]]:
        """Every row of `item_pairs`. Not for SQLite, which joins the stored ratings itself."""
        if self.name == "spark":
            return spark.item_pairs(ratings, self.master, self.scratch)
        return duck.item_pairs(ratings, for_writer=True)

    @contextmanager
    def strongest(self, ratings: Triples, cut: Cut) -> Iterator[Iterator[Pairs]]:
        """The rows that a cut keeps, in key order. Work starts at once, on other threads."""
        if self.name == "spark":
            with spark.item_pairs(ratings, self.master, self.scratch, cut) as blocks:
                yield blocks
        elif self.name == "duckdb":
            with duck.item_pairs(ratings) as blocks:
                yield map(cut.kept, blocks)
        else:
            with ThreadPoolExecutor(1) as pool, closing(_by_item(ratings, cut)) as rest:
                first = pool.submit(next, rest)
                try:
                    yield chain(map(Future.result, [first]), rest)
                finally:
                    wait([first])  # a generator cannot be closed while it runs


def _by_item(ratings: Triples, cut: Cut) -> Generator[Pairs, None, None]:
    from recsql.selfjoin.by_item import ItemJoin  # loading Numba is part of the work

    yield from ItemJoin(ratings, len(cut.raters)).strongest(cut)
