import random
from contextlib import nullcontext
from itertools import count

import pytest
from sqlalchemy import NullPool, create_engine, exc, text

from recsql import InputError, Recommender, publishing, urls
from tests import oracle, postgres
from tests.datasets import DAY, START, orders

TABLES = ("recsql_recommendations", "recsql_similar", "recsql_trending")
_NUMBERS = count()


@pytest.fixture(scope="module")
def server():
    with postgres.running() as address:
        yield address


@pytest.fixture
def in_postgres(server):
    return new_database(server)


def new_database(server, encoding="UTF8"):
    name = f"shop{next(_NUMBERS)}"
    engine = create_engine(f"{server}/postgres", isolation_level="AUTOCOMMIT", poolclass=NullPool)
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding}"))
    return f"{server}/{name}"


@pytest.fixture
def in_sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/shop.db"


@pytest.fixture(params=["in_sqlite", pytest.param("in_postgres", marks=postgres.needs_postgres)])
def url(request):
    return request.getfixturevalue(request.param)


def sql(url, *statements):
    with urls.connect(urls.as_url(url)) as connection, connection.begin():
        *_, last = (connection.execute(text(statement)) for statement in statements)
        return sorted(map(tuple, last)) if last.returns_rows else None


def published(url):
    return [sql(url, f"SELECT * FROM {table}") for table in TABLES]


def near(rows):
    return [pytest.approx(row) for row in sorted(rows)]


def test_the_tables_hold_the_oracles_lists_and_leave_out_what_is_hidden(empty, url):
    rows = [*oracle.random_ratings(12, 9, 4), ("O'Hara; --", "é%s", 5), ("O'Hara; --", "1", 4)]
    empty.import_ratings(rows)
    empty.hide(2)
    done = empty.publish(url, 3)
    lists, similar, trending = published(url)
    assert lists == near(
        (user, rank, item, score)
        for user in oracle.by_user(rows)
        for rank, (item, score, _) in enumerate(
            [entry for entry in oracle.top(rows, user) if entry[0] != "2"][:3], 1
        )
    )
    assert ("é%s", 1, "1", 0.5) in similar and "2" not in {row[2] for row in similar}
    shown = empty.sql("SELECT item_id, score FROM trending_items LIMIT 3").rows
    assert trending == [(rank, *row) for rank, row in enumerate(shown, 1)]
    assert (done.recommendations, done.similar, done.trending) == (len(lists), len(similar), 3)


@pytest.mark.parametrize(
    "spec",
    [
        *(
            "distance",
            "affinity",
            "item-knn",
            "ease",
            "als:factors=4,regularization=0.1",
            "mf:factors=4",
        ),
        *(
            "together",
            "next-item",
            "blend:models=popular+ease+als(factors=4,regularization=0.1),weights=9+1+2",
        ),
        "popular",
    ],
)
def test_neighbors_are_those_of_similar(empty, in_sqlite, spec):
    empty.import_ratings(
        {
            "user": f"u{user}",
            "item": int(item),
            "quantity": int(n),
            "order_id": f"{user}-{day // 40}",
            "time": START + DAY * int(day),
        }
        for user, item, n, day in orders()
        if day is not None
    )
    empty.write_items({"item_id": id_, "title": f"Red {id_}"} for id_ in ("3", "4", "unsold"))
    empty.hide(4)
    name = spec if spec in ("distance", "affinity") else "model"
    if name != spec:
        with pytest.warns(match="predicts stars") if spec[:2] == "mf" else nullcontext():
            empty.train(spec, name=name)
    empty.publish(in_sqlite, 5, model=name)
    assert published(in_sqlite)[1] == near(
        (row.item_id, row.rank, row.other_id, row.similarity)
        for item in [*range(16), "unsold"]
        for row in empty.similar(item, 5, model="affinity" if spec == "popular" else name)
    )


def test_readers_see_the_old_lists_until_all_are_new_and_after_a_failure(example, url, monkeypatch):
    example.publish(url)
    old, seen, replace_rows = published(url), [], publishing._replace_rows
    example.rate(7, 1, 5)

    def watched(connection, table, rows):
        written = replace_rows(connection, table, rows)
        seen.append(published(url))
        if len(seen) == 3:
            raise KeyboardInterrupt
        return written

    monkeypatch.setattr(publishing, "_replace_rows", watched)
    with pytest.raises(KeyboardInterrupt):
        example.publish(url)
    assert published(url) == old
    example.publish(url)
    assert seen == [old] * 6
    assert all(new != before for new, before in zip(published(url), old, strict=True))


def test_it_touches_only_its_own_tables_and_keeps_the_views_on_them(example, url):
    sql(url, "CREATE TABLE recsql_similar (mine TEXT)", "INSERT INTO recsql_similar VALUES ('x')")
    with pytest.raises(InputError, match="other columns"):
        example.publish(url)
    sql(url, "ALTER TABLE recsql_similar RENAME TO mine")
    example.publish(url)
    sql(url, "CREATE VIEW best AS SELECT item_id FROM recsql_recommendations WHERE user_id = '7'")
    example.publish(url, 1)
    assert sql(url, "SELECT * FROM best, mine") == [("6", "x")]


def test_a_file_with_no_ratings_does_not_wipe_the_lists(example, url):
    example.publish(url)
    old = published(url)
    for user in range(1, 8):
        example.forget(user)
    with pytest.raises(InputError, match="no ratings"):
        example.publish(url)
    assert published(url) == old


@postgres.needs_postgres
def test_the_cron_job_from_a_shops_orders_to_its_lists(run, in_postgres):
    sql(
        in_postgres,
        "CREATE TABLE lines (order_id int, customer_id bigint, sku text, quantity numeric,"
        " ordered_at timestamptz)",
        "INSERT INTO lines VALUES (1, 7, 'TEA', 2, '2024-05-01 12:00+02'), (1, 7, 'JAM', 1, now()),"
        " (2, 8, 'TEA', 1, now()), (3, NULL, 'MUG', 1, now())",
    )

    def job():
        url = in_postgres.replace("postgresql:", "postgres:")
        steps = ("import", url, "--query", "SELECT * FROM lines"), ("refresh",), ("publish", url)
        return "".join(run(*step).output for step in steps)

    assert "4 events added (1 by guests)" in job()
    assert "8,TEA" in (log := run("export", "--events").stdout) and "7,TEA,1714557600" in log
    run("train", "popular")
    assert "No model is stale" in job()
    sql(in_postgres, "INSERT INTO lines VALUES (4, 9, 'JAM', 1, now())")
    assert "Trained popular" in (told := job()) and postgres.PASSWORD not in told
    lists = "SELECT user_id, item_id FROM recsql_recommendations"
    assert sql(in_postgres, lists) == [("8", "JAM"), ("9", "TEA")]
    manual = (oracle.ROOT / "docs" / "serving.md").read_text("utf-8")
    pages_query = manual.split("```pgsql")[1].split("```")[0]
    assert sql(in_postgres, pages_query) == [(1, "JAM")]
    assert len(sql(in_postgres, pages_query.replace("'8'", "'nobody'"))) == 3
    plan = sql(in_postgres, "SET enable_seqscan = off", f"EXPLAIN {lists} WHERE user_id = '8'")
    assert "recsql_recommendations_pkey" in str(plan)


@postgres.needs_postgres
@pytest.mark.parametrize(
    "form",
    [
        "postgresql://shop:hunter2@{}/postgres",
        "postgresql://shop@{}/postgres?password=hunter2",
        "postgresql://shop:x@hunter2@{}/postgres",
        "postgresql://shop:hunter2/x@{}/postgres",
        "postgresql+nothing://shop:hunter2@{}/postgres",
        "shop:hunter2@{}/postgres",
    ],
)
def test_no_message_shows_a_password(example, run, server, form):
    url = form.format(server.rpartition("@")[2])
    assert "hunter2" not in run("publish", url, code=1).output


@pytest.mark.parametrize(
    ("url", "told"),
    [
        ("x://u:1@h/d?connect_timeout=1", "127.0.0.1 refused *** and s3cret"),
        ("x://u@h/d?connect_timeout=1&sslpassword=s3cret", "127.0.0.1 refused 1 and ***"),
    ],
)
def test_masking_hides_secrets_and_nothing_else(url, told):
    with pytest.raises(InputError) as raised, urls.explained(urls.as_url(url), "d", "Check it."):
        raise exc.SQLAlchemyError("127.0.0.1 refused 1 and s3cret")
    assert str(raised.value) == f"d: {told}. Check it."


@postgres.needs_postgres
def test_the_target_has_no_transaction_while_lists_are_computed(example, path, in_postgres):
    others = "datname = current_database() AND pid <> pg_backend_pid() AND xact_start IS NOT NULL"
    transactions = {}

    def note(label, done, total):
        transactions[label] = len(
            sql(in_postgres, f"SELECT 1 FROM pg_stat_activity WHERE {others}")
        )

    with Recommender(path, progress=note) as own:
        own.publish(in_postgres)
    writing = {f"Writing {table}": 1 for table in TABLES}
    assert transactions == {"Listing": 0, "Finding neighbors": 0, **writing}


@postgres.needs_postgres
def test_no_prepared_statement_is_left_for_a_poolers_next_client(in_postgres):
    repeated = ["SELECT 1"] * 10
    assert sql(in_postgres, *repeated, "SELECT name FROM pg_prepared_statements") == []


@postgres.needs_postgres
@pytest.mark.parametrize(
    ("encoding", "refused"), [("UTF8", 2), ("SQL_ASCII", 2), ("LATIN1", 3), ("WIN1252", 3)]
)
def test_ids_that_the_target_cannot_store_are_left_out_and_named(
    example, client, server, encoding, refused
):
    url = new_database(server, encoding)
    long = "".join(map(chr, random.Random(0).sample(range(0x4E00, 0x9FFF), 1000)))
    odd = [(long, 1, 5), ("é", 1, 5), ("茶", 1, 5), (1, long, 5), ("a\0b", 1, 5)]
    client.executemany("INSERT INTO ratings VALUES (?, ?, ?, NULL)", odd)
    with pytest.warns(match=f"cannot store {refused} of the ids") as told:
        example.publish(url)
    assert long[:30] in str(told[0].message) and r"'a\x00b'" in str(told[0].message)
    lists = published(url)[0]
    assert {row[0] for row in lists if not row[0].isdigit()} == {"é", "茶"} - (
        {"茶"} if refused == 3 else set()
    )
    assert [row[1] for row in lists if row[0] == "é"] == [1, 2, 3, 4, 5]


@postgres.needs_postgres
@pytest.mark.parametrize("encoding", ["UTF8", "SQL_ASCII"])
def test_char_ids_lose_their_padding_and_published_rows_join(empty, server, encoding):
    url = new_database(server, encoding)
    sql(
        url,
        "CREATE TABLE r (user_id char(8), item_id char(8), rating int)",
        "INSERT INTO r VALUES ('zoé', 'TEA', 5), ('zoé', 'JAM', 4), ('bo', 'TEA', 5)",
    )
    empty.import_ratings(url, query="SELECT * FROM r")
    empty.publish(url)
    joined = "SELECT l.user_id, l.item_id FROM recsql_recommendations l JOIN r USING (user_id)"
    assert (sql(url, joined), empty.rating_count("zoé")) == ([("bo", "JAM")], 2)


@postgres.needs_postgres
def test_a_query_cannot_change_the_database_through_a_function(empty, in_postgres):
    sql(in_postgres, "CREATE SEQUENCE s")  # a rollback would not undo its advance
    with pytest.raises(InputError, match="read-only transaction"):
        empty.import_ratings(in_postgres, query="SELECT nextval('s') AS user, $$a;b$$ AS item")
    assert sql(in_postgres, "SELECT nextval('s')") == [(1,)]
