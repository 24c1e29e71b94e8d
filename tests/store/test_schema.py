import sqlite3

import pytest

from recsql import Recommender
from recsql.store import PAIR_MODELS
from recsql.store.base import parts, schema
from tests import oracle
from tests.checks import on_every_table, steps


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


@on_every_table
def test_a_request_reads_none_of_the_stored_views_that_serve_another_model(example, client, limits):
    example.rebuild(**limits)
    example.train("blend:models=affinity+distance+item-knn+user-knn+mf,weights=1+1+1+1+1")

    def answers():
        return [
            (
                example.recommend(7, 9, model=name, fallback="popular"),
                example.recommend(ratings={1: 5}, model=name),
                example.predict(7, 6, model=name),
                example.explain(7, 6, model=name),
                example.similar(1, model=name),
            )
            for name in (*PAIR_MODELS, "blend")
        ]

    before = answers()
    for name in parts.files("score"):
        client.execute(f"DROP VIEW {name}")
    assert answers() == before


def test_a_part_that_replaces_nothing_is_an_error(monkeypatch):
    files = parts.files
    monkeypatch.setattr(
        parts, "files", lambda folder: {"scroes": ""} if "slip" in folder else files(folder)
    )
    with pytest.raises(LookupError, match="scroes"):
        parts.compose("recommend", "slip")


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
