import sqlite3

import pytest

from recsql import Recommender
from recsql.store.base import schema
from tests import oracle
from tests.checks import steps


def test_the_schema_is_what_the_migrations_make(example, client):
    columns = client.execute(
        "SELECT t.name, c.name, c.type, c.pk > 0"
        " FROM sqlite_master AS t, pragma_table_xinfo(t.name) AS c"
        " WHERE t.type = 'table' AND t.name NOT IN ('sqlite_sequence', 'recsql_version')"
    )
    assert set(columns) == {
        (name, column.name, str(column.type), column.primary_key)
        for name, table in schema.metadata.tables.items()
        for column in table.c
    }


@pytest.mark.parametrize("grown_by", ["import", "sql"])
def test_statistics_from_when_the_file_was_tiny_slow_nothing(empty, path, client, grown_by):
    rows, one_user = (
        oracle.random_ratings(200, 200, 8),
        "SELECT * FROM recommendations WHERE user_id = 7",
    )
    with Recommender(path.with_name("twin.db")) as twin:
        twin.import_ratings(rows)
    usual = steps(sqlite3.connect(path.with_name("twin.db")), one_user)
    empty.import_ratings(rows[:1])
    client.executescript("CREATE TABLE mine AS SELECT 1; ANALYZE")
    if grown_by == "import":
        empty.import_ratings(rows)
    else:
        client.executemany("REPLACE INTO ratings VALUES (?, ?, ?, NULL)", rows)
        assert steps(client, one_user) > 5 * usual
        with Recommender(path) as reader:
            reader.status()
    assert client.execute(
        "SELECT tbl FROM sqlite_stat1 WHERE tbl <> 'recsql_version'"
    ).fetchall() == [("mine",)]
    assert steps(client, one_user) < 1.2 * usual
