"""Builds the stored pairs from the ratings, and checks them against the ratings."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from recsql.errors import RecsqlError
from recsql.progress import Progress
from recsql.resources import sql
from recsql.rows import RebuildSummary
from recsql.selfjoin import Pairs, Triples, duck, pair_bound, spark
from recsql.store import bulk, definitions, matrix

SQLITE_JOINS = 200_000  # joined rows that SQLite sums in the time that DuckDB takes to load
PAIR_BYTES = 50  # both sides
MIRROR_TRIGGERS = ("add_rating", "subtract_rating")


class Size(NamedTuple):
    ratings: int
    users: int
    items: int
    joined_rows: int

    @property
    def most_pairs(self) -> int:
        return pair_bound(self.joined_rows, self.items)

    def fits(self, limit: int) -> bool:
        """Whether pairs are stored under this --max-pairs."""
        return limit > 0 and self.most_pairs <= limit


@dataclass(frozen=True)
class Engine:
    """What runs the self-join. With no name, the size of the data decides."""

    name: str | None = None
    master: str | None = None
    scratch: Path | None = None

    def __post_init__(self) -> None:
        if self.name not in (None, "sqlite", "duckdb", "spark"):
            raise RecsqlError(f"There is no engine {self.name!r}. Choose sqlite, duckdb or spark.")
        if self.name == "spark":
            spark.require(self.master, self.scratch)
        elif self.master or self.scratch:
            raise RecsqlError("--master and --scratch are for Spark. Add --engine spark.")


def size(connection: Connection) -> Size:
    return Size(*connection.exec_driver_sql(sql("queries/size")).one())


def max_pairs(connection: Connection, new: int | None = None) -> int:
    """The limit on stored pairs. A new one holds from now on."""
    if new is not None:
        if not 0 <= new < 2**63:
            raise RecsqlError(f"--max-pairs cannot be {new}. Give 0 or more.")
        connection.exec_driver_sql("UPDATE state SET max_pairs = ?", (new,))
    return int(connection.exec_driver_sql("SELECT max_pairs FROM state").scalar_one())


def _unstored_note(data: Size, limit: int) -> str:
    if not limit:
        return "No item pairs are stored (--max-pairs 0): use trained models."
    return (
        f"No item pairs are stored: there could be {data.most_pairs:,}, and --max-pairs is "
        f"{limit:,}. `distance` will be slow; trained models are unaffected (try `recsql tune "
        "--use`). To store them: recsql rebuild --max-pairs N"
    )


def rebuild(
    connection: Connection, engine: Engine, limit: int | None, progress: Progress
) -> RebuildSummary:
    """Recompute everything that is derived from `ratings`."""
    if connection.exec_driver_sql(sql("queries/count_unmirrored")).scalar():
        _remirror(connection)
    recount(connection)
    return replace(connection, size(connection), max_pairs(connection, limit), engine, progress)


def recount(connection: Connection) -> None:
    """Set every user's and item's rating count from the mirror."""
    for noun in ("item", "user"):
        count = f"SELECT count(*) FROM keyed_ratings WHERE {noun}_key = {noun}_keys.{noun}_key"
        # Setting a user's count folds them in anew, so it is set only where it may have changed.
        changed = f"WHERE rating_count = 0 OR rating_count <> ({count})"
        connection.exec_driver_sql(f"UPDATE {noun}_keys SET rating_count = ({count}) {changed}")
    connection.exec_driver_sql("DELETE FROM user_keys WHERE rating_count = 0")


def replace(
    connection: Connection,
    data: Size,
    limit: int,
    engine: Engine,
    progress: Progress,
    ratings: Triples | None = None,
    write_ratings: Callable[[], None] | None = None,
) -> RebuildSummary:
    """Replace the stored pairs, or store none if they would not fit.

    Given `ratings` that are not written yet, the self-join runs while `write_ratings` does that.
    """
    stored = data.fits(limit)
    name = engine.name or ("sqlite" if data.joined_rows <= SQLITE_JOINS else "duckdb")
    with bulk.without_wiping(connection):
        connection.exec_driver_sql("DELETE FROM pairs")
    computing: AbstractContextManager[Iterator[Pairs] | None] = nullcontext()
    if stored:
        remedy = "Free some, or pass --max-pairs 0 to store no pairs."
        bulk.require_space(connection, data.most_pairs * PAIR_BYTES, remedy)
    if stored and name != "sqlite" and data.ratings:
        ratings = ratings or matrix.triples(connection)
        computing = (
            spark.item_pairs(ratings, engine.master, engine.scratch)
            if name == "spark"
            else duck.item_pairs(ratings, for_writer=True)
        )
    with computing as blocks:
        if write_ratings:
            write_ratings()
        before = _changes(connection)
        if blocks is not None:
            for pairs in _counted(connection, blocks, progress):
                bulk.insert(connection, "pairs", pairs.items, pairs.others, *pairs[1:])
        elif stored:
            connection.exec_driver_sql(sql("queries/store_pairs"))
        count = (_changes(connection) - before) // 2
    connection.exec_driver_sql("UPDATE state SET pairs_stored = ?", (stored,))
    definitions.create(connection)
    if stored:
        return RebuildSummary(count, name, [])
    return RebuildSummary(None, None, [_unstored_note(data, limit)])


def check(connection: Connection, progress: Progress) -> list[str]:
    """What differs from `ratings` and `item_pairs`, a line each; nothing if all is well."""
    if wrong := connection.exec_driver_sql(sql("queries/count_unmirrored")).scalar():
        return [f"Ratings written without the triggers: {wrong:,}."]
    if not definitions.pairs_are_stored(connection):
        return []
    checked = wrong = 0
    ratings = matrix.triples(connection)
    with duck.item_pairs(ratings) as blocks:
        for pairs in _counted(connection, blocks, progress):
            if len(pairs.keys):
                items = int(pairs.items[0]), int(pairs.items[-1])
                found = bulk.fetch(connection, sql("queries/stored_pairs"), "qid", items)
                checked += len(found[0])
                wrong += _differences(pairs, Pairs(*found))
    wrong += connection.exec_driver_sql("SELECT count(*) FROM pairs").scalar_one() - checked
    return [f"Rows of `similarity` that differ from `item_pairs`: {wrong:,}."] if wrong else []


def _differences(true: Pairs, found: Pairs) -> int:
    mine: Any = slice(None)
    theirs: Any = slice(None)
    if not np.array_equal(true.keys, found.keys):
        _, mine, theirs = np.intersect1d(true.keys, found.keys, True, return_indices=True)
    true_too, found_too = true.take(mine), found.take(theirs)
    # The triggers add and subtract, so their sums differ in the last digits.
    close = np.isclose(true_too.sum_sq_diff, found_too.sum_sq_diff, rtol=1e-9, atol=1e-9)
    same = int(np.sum(close & (true_too.co_raters == found_too.co_raters)))
    return len(true.keys) + len(found.keys) - len(true_too.keys) - same


def _counted(
    connection: Connection, blocks: Iterator[Pairs], progress: Progress
) -> Iterator[Pairs]:
    last = connection.exec_driver_sql("SELECT max(item_key) FROM item_keys").scalar() or 0
    for pairs in blocks:
        yield pairs
        if len(pairs.keys):
            progress("Pairing items", int(pairs.keys[-1] >> 32), last)


def _changes(connection: Connection) -> int:
    return int(connection.exec_driver_sql("SELECT total_changes()").scalar_one())


def _remirror(connection: Connection) -> None:
    for noun in ("user", "item"):
        connection.exec_driver_sql(
            f"INSERT OR IGNORE INTO {noun}_keys ({noun}_id) SELECT DISTINCT {noun}_id FROM ratings"
        )
    with definitions.suspended(connection, *MIRROR_TRIGGERS):
        connection.exec_driver_sql("DELETE FROM keyed_ratings")
        connection.exec_driver_sql(sql("queries/fill_mirror"))
    connection.exec_driver_sql("UPDATE user_keys SET rating_count = rating_count")  # fold in anew
    connection.exec_driver_sql("UPDATE state SET changes = changes + 1")
