"""Copies every list into another database, whose readers then need nothing of recsql."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    Double,
    Integer,
    MetaData,
    NullPool,
    String,
    Table,
    Text,
    create_engine,
    inspect,
)

from recsql import urls
from recsql.errors import InputError
from recsql.progress import Progress
from recsql.remedies import call
from recsql.rows import PublishSummary
from recsql.serving.all_users import AllUsers
from recsql.serving.memory import Memory
from recsql.serving.neighbors import of_every_item
from recsql.serving.request import Request
from recsql.store import Database, Entry, Filter, Subject

BLOCK_ROWS = 10_000  # sent at once

# MySQL indexes no unbounded text, and by default takes "a" and "A" for one id.
_ID = Text().with_variant(String(255, collation="utf8mb4_bin"), "mysql", "mariadb")
_METADATA = MetaData()


def _table(name: str, owner: str | None, listed: str) -> Table:
    return Table(
        name,
        _METADATA,
        *([Column(owner, _ID, primary_key=True)] if owner else []),
        Column("rank", Integer, primary_key=True, autoincrement=False),
        Column(listed, _ID, nullable=False),
        Column("score", Double, nullable=False),
    )


TRENDING = _table("recsql_trending", None, "item_id")
RECOMMENDATIONS = _table("recsql_recommendations", "user_id", "item_id")
SIMILAR = _table("recsql_similar", "item_id", "other_id")


def publish(
    database: Database, target: str, n: int, model: str | None, memory: Memory, progress: Progress
) -> PublishSummary:
    """The tables stay, with their grants and views, and one transaction changes all their rows."""
    url = urls.as_url(target)
    name = urls.name_of(url)
    remedy = "Its lists are as they were. Check the URL, and that no other publish is running."
    with (
        urls.explained(url, name, remedy),
        create_engine(url, poolclass=NullPool).connect() as connection,
    ):
        _require_our_tables(connection, name)
        with database.reading() as store:
            if not store.ratings.size().ratings:
                raise InputError(
                    f"There are no ratings to make lists of. Run {call('import_ratings', ...)}."
                )
            everyone, found = AllUsers(store, model), store.models.find(model)
            trending = store.scores.top(found, Subject(), n, Filter(), "trending")
            neighbors = of_every_item(store, found, everyone, n, memory)
        scored = everyone.scored(Request(None, n), None, progress)
        rows = {
            TRENDING: _ranked(trending),
            RECOMMENDATIONS: (
                row for user in scored for row in _ranked(user.best(None, n), user.user_id)
            ),
            SIMILAR: (row for item_id, entries in neighbors for row in _ranked(entries, item_id)),
        }
        _METADATA.create_all(connection)
        counts = {table: _replace_rows(connection, table, rows[table]) for table in rows}
        connection.commit()
    return PublishSummary(
        name, found.name, counts[RECOMMENDATIONS], counts[SIMILAR], counts[TRENDING]
    )


def _require_our_tables(connection: Connection, name: str) -> None:
    inspector = inspect(connection)
    for table in filter(inspector.has_table, _METADATA.tables):
        columns = {column["name"] for column in inspector.get_columns(table)}
        if columns != set(_METADATA.tables[table].c.keys()):
            raise InputError(
                f"{name}: its {table} has other columns than recsql's, so it was left alone. "
                "Rename or drop it."
            )


def _ranked(entries: Iterable[Entry], *owner: str | None) -> Iterator[Sequence[Any]]:
    return ((*owner, rank, entry[0], entry[1]) for rank, entry in enumerate(entries, 1))


def _replace_rows(connection: Connection, table: Table, rows: Iterator[Sequence[Any]]) -> int:
    """Returns how many rows the table has now."""
    connection.execute(table.delete())
    count, names = 0, table.c.keys()
    while block := [dict(zip(names, row, strict=True)) for row in islice(rows, BLOCK_ROWS)]:
        connection.execute(table.insert(), block)
        count += len(block)
    return count
