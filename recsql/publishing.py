"""Copies every list into another database, whose readers then need nothing of recsql."""

import codecs
import json
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

from sqlalchemy import (
    Column,
    Connection,
    Double,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    inspect,
    text,
)

from recsql import pipeline, urls
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import call
from recsql.rows import PublishSummary
from recsql.serving import rankings
from recsql.serving.all_users import AllUsers
from recsql.serving.model_cache import ModelCache
from recsql.serving.neighbors import AllItems
from recsql.serving.request import Request
from recsql.store import Database, Filter, Subject

BLOCK_ROWS = 10_000  # sent at once
LONGEST_POSTGRES_KEY = 2600  # bytes; an index entry, with its header and the rank, may have 2,704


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
    database: Database,
    target: str,
    n: int,
    model: str | None,
    cache: ModelCache,
    progress: Progress,
) -> PublishSummary:
    """The tables stay, with their grants and views, and one transaction changes all their rows.

    That transaction only copies: all the rows are first computed into a temporary file.
    """
    url = urls.as_url(target)
    name = urls.name_of(url)
    remedy = "Its lists are as they were. Check the URL, and that no other publish is running."
    with urls.explained(url, name, remedy), urls.connect(url) as connection:
        _require_our_tables(connection, name)  # so that a wrong URL fails before the long part
        ids = _StorableIds(connection)
    model, lists = _lists(database, n, model, cache, progress)
    with TemporaryFile("w+", encoding="utf-8") as spool:
        counts = {table: _spool(_rows(table, lists[table], ids), spool) for table in lists}
        spool.seek(0)
        with urls.explained(url, name, remedy), urls.connect(url) as connection:
            _METADATA.create_all(connection)
            for table, count in counts.items():
                _replace_rows(connection, table, _blocks(spool, table, count, progress))
            connection.commit()
    if ids.refused:
        shown = ", ".join(repr(id_[:30]) + "..." * (len(id_) > 30) for id_ in [*ids.refused][:5])
        warnings.warn(
            f"{name} cannot store {len(ids.refused):,} of the ids, so their rows were left out: "
            f"{shown}. They are too long, or hold a NUL or a character that its encoding lacks.",
            stacklevel=3,
        )
    return PublishSummary(name, model, counts[RECOMMENDATIONS], counts[SIMILAR], counts[TRENDING])


def _lists(
    database: Database, n: int, model: str | None, cache: ModelCache, progress: Progress
) -> tuple[str, dict[Table, Iterable[pipeline.Page]]]:
    """The model's name, and each table's lists, which are computed as they are read."""
    with database.reading() as store:
        if not store.ratings.size().ratings:
            raise InputError(
                f"There are no ratings to make lists of. Run {call('import_ratings', ...)}."
            )
        found, options = store.models.find(model), pipeline.Options(n)
        all_users = AllUsers(store, Request(options, model), cache)
        all_items = AllItems(store, store.models.find(model, job="cart"), all_users.snapshot, cache)
        by_trend = rankings.by_fallback(store, "trending", found, Subject(), Filter())
        trending = [*pipeline.run(pipeline.Batch([None], by_trend), options)]
    return found.name, {
        TRENDING: trending,
        RECOMMENDATIONS: (page for _, page in all_users.pages(progress)),
        SIMILAR: all_items.pages(options, progress),
    }


class _StorableIds:
    """The ids that the target can store. One that it cannot must not hold up everyone's lists."""

    def __init__(self, connection: Connection) -> None:
        self.refused: dict[str, None] = {}  # in the order met
        self._limited, self._encoding = connection.dialect.name == "postgresql", "utf-8"
        if self._limited:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
            with suppress(LookupError):  # SQL_ASCII stores whatever bytes it is sent
                self._encoding = codecs.lookup(encoding.replace("WIN", "cp")).name

    def __contains__(self, id_: str) -> bool:
        if not self._limited:
            return True
        with suppress(UnicodeEncodeError):
            if "\0" not in id_ and len(id_.encode(self._encoding)) <= LONGEST_POSTGRES_KEY:
                return True
        self.refused[id_] = None
        return False


def _require_our_tables(connection: Connection, name: str) -> None:
    inspector = inspect(connection)
    for table in filter(inspector.has_table, _METADATA.tables):
        columns = {column["name"] for column in inspector.get_columns(table)}
        if columns != set(_METADATA.tables[table].c.keys()):
            raise InputError(
                f"{name}: its {table} has other columns than recsql's, so it was left alone. "
                "Rename or drop it."
            )


def _rows(
    table: Table, pages: Iterable[pipeline.Page], ids: _StorableIds
) -> Iterator[dict[str, Any]]:
    *owner_column, _, listed_column, _ = table.c.keys()
    for owner, _, picks in pages:
        if owner is None or owner in ids:
            shared = dict.fromkeys(owner_column, owner)
            storable = (entry for entry, _, _ in picks if entry[0] in ids)
            for rank, entry in enumerate(storable, 1):
                yield {**shared, "rank": rank, listed_column: entry[0], "score": entry[1]}


def _spool(rows: Iterator[dict[str, Any]], spool: IO[str]) -> int:
    """Write each block of rows as one line of JSON. Returns how many rows there were."""
    count = 0
    while block := [*islice(rows, BLOCK_ROWS)]:
        spool.write(json.dumps(block, ensure_ascii=False) + "\n")
        count += len(block)
    return count


def _blocks(spool: IO[str], table: Table, count: int, progress: Progress) -> Iterator[str]:
    """Read back the blocks of the next `count` rows."""
    for done in range(0, count, BLOCK_ROWS):
        progress(f"Writing {table.name}", done, count)
        yield spool.readline()


def _replace_rows(connection: Connection, table: Table, blocks: Iterable[str]) -> None:
    connection.execute(table.delete())
    for block in blocks:
        if connection.dialect.name == "postgresql":  # one statement, not one for each row
            rows = f"json_populate_recordset(CAST(NULL AS {table.name}), CAST(:block AS json))"
            insert = text(f"INSERT INTO {table.name} SELECT * FROM {rows}")
            connection.execute(insert, {"block": block})
        else:
            connection.execute(table.insert(), json.loads(block))
