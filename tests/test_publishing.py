from contextlib import nullcontext
from itertools import count

import pytest
from sqlalchemy import NullPool, create_engine, text

from recsql import InputError, publishing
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
    name = f"shop{next(_NUMBERS)}"
    engine = create_engine(f"{server}/postgres", isolation_level="AUTOCOMMIT", poolclass=NullPool)
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
    return f"{server}/{name}"


@pytest.fixture
def in_sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/shop.db"


@pytest.fixture(params=["in_sqlite", pytest.param("in_postgres", marks=postgres.needs_postgres)])
def url(request):
    return request.getfixturevalue(request.param)


def sql(url, *statements):
    with create_engine(url, poolclass=NullPool).begin() as connection:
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
