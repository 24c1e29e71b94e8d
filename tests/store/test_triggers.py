import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from recsql.resources import SQL
from tests import oracle
from tests.checks import (
    assert_pairs_are_true,
    assert_totals_are_true,
    steps,
    stored_ratings,
    view_scores,
)

INSERT = "INTO ratings (user_id, item_id, rating) VALUES ({u}, {i}, {r})"
SEVERAL = INSERT + ", ({u}, {j}, {s}), ({v}, {i}, {s})"
UPSERT = " ON CONFLICT (user_id, item_id) DO "
ONE = " WHERE user_id = {u} AND item_id = {i}"
FORMS = [
    *(
        f"{verb} {rows}"
        for verb in ("INSERT", "INSERT OR IGNORE", "INSERT OR FAIL", "REPLACE")
        for rows in (INSERT, SEVERAL)
    ),
    f"INSERT {INSERT}{UPSERT}NOTHING",
    f"INSERT {SEVERAL}{UPSERT}UPDATE SET rating = excluded.rating",
    "REPLACE INTO ratings SELECT {v}, item_id, rating, NULL FROM ratings WHERE user_id = {u}",
    "UPDATE ratings SET rating = {r}" + ONE,
    "UPDATE ratings SET rating = 5 - rating WHERE item_id = {i}",
    "UPDATE ratings SET rated_at = {i}",
    "UPDATE OR REPLACE ratings SET rated_at = {j}e12, item_id = {j}" + ONE,
    *(
        f"UPDATE {clause} ratings SET {change}"
        for clause in ("", "OR IGNORE", "OR REPLACE", "OR FAIL")
        for change in (
            "item_id = {j}" + ONE,
            "user_id = {v}, rating = {r}" + ONE,
            "user_id = {v} WHERE user_id = {u}",
            "item_id = item_id % 6 + 1 WHERE user_id = {u}",
        )
    ),
    "DELETE FROM ratings" + ONE,
    "DELETE FROM ratings WHERE user_id = {u}",
    "DELETE FROM ratings WHERE item_id = {i} AND rating > 2",
]


def outcome(connection, statement):
    """Whether a statement was refused, and the ratings after it."""
    try:
        connection.execute(statement)
    except sqlite3.IntegrityError:
        return "refused", sorted(stored_ratings(connection))
    return "done", sorted(stored_ratings(connection))


@pytest.fixture
def twin(example, client):
    """The same `ratings` in a database with no triggers."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as plain:
        plain.execute(
            *client.execute("SELECT sql FROM sqlite_master WHERE name = 'ratings'").fetchone()
        )
        plain.executemany("INSERT INTO ratings VALUES (?, ?, ?, NULL)", stored_ratings(client))
        yield plain


@pytest.mark.parametrize("recursive", ["ON", "OFF"])
@pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut"])
def test_any_statement_does_as_without_triggers_and_leaves_everything_derived_true(
    example, client, twin, cut, recursive
):
    example.train("bias", damping=2)
    example.rebuild(**{"max_pairs": 1, "neighbors": 2} if cut else {})
    client.executescript(f"PRAGMA recursive_triggers = {recursive}; PRAGMA synchronous = OFF")
    rng = random.Random(f"{cut} {recursive}")
    for step in range(1500 if cut else 1000):
        u, v, i, j = rng.choices(range(1, 7), k=4)
        r, s = rng.choices([0, 0.1, 1, 2.5, 3.3, 5, -7.82, 123.4, 98765.4, 1e9, 1e99], k=2)
        statement = rng.choice(FORMS).format(u=u, v=v, i=i, j=j, r=r, s=s)
        assert outcome(client, statement) == outcome(twin, statement), statement
        if cut and step % 100 == 99:
            example.rebuild("sqlite")  # or no item would be full for long
        assert_pairs_are_true(client)
        assert_totals_are_true(client)
        rows = stored_ratings(client)
        popular = dict(client.execute("SELECT item_id, ratings FROM popular_items"))
        assert popular == Counter(item for _, item, _ in rows)
        users = dict(client.execute("SELECT user_id, rating_count FROM user_keys"))
        assert users == Counter(user for user, _, _ in rows)
        assert client.execute("SELECT count(*) FROM model_users").fetchone() == (len(users),)
    assert example.check() == []
    client.execute("DELETE FROM ratings")
    assert client.execute("SELECT count(*) FROM pairs").fetchone() == (0,)


def test_a_huge_rating_that_is_corrected_leaves_no_trace(example, client):
    before = view_scores(client, 7)
    for rating in (1e9, 4.5):
        client.execute("UPDATE ratings SET rating = ? WHERE user_id = 7 AND item_id = 2", (rating,))
    assert view_scores(client, 7) == pytest.approx(before, abs=1e-12)


@pytest.mark.parametrize("verb", ["INSERT", "INSERT OR IGNORE", "REPLACE"])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((7, 1, "four"), "finite number"),
        ((7, 1, float("inf")), "finite number"),
        ((7, 1, float("nan")), "finite number"),
        ((7, 1, None), "finite number"),
        (("", 1, 3), "not empty"),
        ((7, None, 3), "not empty"),
        ((b"7", 1, 3), "not empty"),
        ((8.0, 1, 3), "bind ids as strings"),
        ((7, 1.0, 3), "bind ids as strings"),
        ((1234567890123456.0, 1, 3), "bind ids as strings"),
        ((7, -1e21, 3), "bind ids as strings"),
    ],
)
def test_what_is_no_rating_is_refused(example, client, verb, row, cause):
    before = stored_ratings(client)
    with pytest.raises(sqlite3.IntegrityError, match=cause):
        client.execute(f"{verb} INTO ratings (user_id, item_id, rating) VALUES (?, ?, ?)", row)
    with pytest.raises(sqlite3.IntegrityError, match=cause):
        client.execute(
            "UPDATE ratings SET user_id = ?, item_id = ?, rating = ? WHERE user_id = 7", row
        )
    assert stored_ratings(client) == before


def test_an_id_like_a_float_is_accepted_once_recsql_knows_it(example, client):
    example.rate("8.0", 1, 3)
    client.execute("INSERT INTO ratings (user_id, item_id, rating) VALUES ('8.0', 2, '4.5')")
    assert ("8.0", "2", 4.5) in stored_ratings(client)


def test_a_write_costs_the_same_however_many_others_there_are(example, client):
    example.train("mf")
    client.execute("INSERT INTO ratings VALUES ('late', 1, 3, NULL), ('late', 2, 3, NULL)")
    write = "REPLACE INTO ratings VALUES ('late', 2, 3.9, NULL)"
    few = steps(client, write)
    example.import_ratings(oracle.random_ratings(400, 100, 10))
    assert steps(client, write) < 1.2 * few


@pytest.mark.parametrize("per_second", [1, 1000, 10**6, 10**9])
def test_a_time_in_any_unit_is_stored_as_seconds(example, client, per_second):
    example.start_experiment("distance", "affinity", users=10)
    time = 1_700_000_000 * per_second
    client.execute("INSERT INTO ratings VALUES (7, 1, 3, ?)", (time,))
    client.execute("UPDATE ratings SET rated_at = ? WHERE user_id = 7 AND item_id = 2", (time,))
    client.execute("INSERT INTO exposures VALUES (7, ?)", (time,))
    client.execute("INSERT INTO events (user_id, acted_at) VALUES (7, ?)", (time,))
    stored = client.execute(
        "SELECT rated_at FROM ratings WHERE rated_at UNION ALL SELECT exposed_at FROM exposures"
        " UNION ALL SELECT exposed_at FROM assignments UNION ALL SELECT acted_at FROM events"
    )
    assert stored.fetchall() == [(1_700_000_000,)] * 5


def test_a_title_or_tag_under_an_id_bound_as_a_float_is_refused(example, client):
    for table in ("items", "item_tags"):
        with pytest.raises(sqlite3.IntegrityError, match="bind ids as strings"):
            client.execute(f"INSERT INTO {table} VALUES (?, 'x')", (1.0,))


def test_a_call_can_be_followed_to_the_file_of_its_name(example, client):
    ours = dict(client.execute("SELECT name, tbl_name FROM sqlite_master WHERE type = 'trigger'"))
    assert sorted(ours) == sorted(file.stem for file in SQL.glob("triggers/*/*.sql"))
    called = {name: view for name, view in ours.items() if view.startswith("call_")}
    assert called and called == {name: f"call_{name}" for name in called}


@pytest.mark.parametrize("table", ["events", "ratings"])
def test_an_insert_compiles_the_triggers_on_ratings_only_once(example, client, table):
    """An upsert on `ratings` within any trigger would have SQLite compile them all again."""
    program = client.execute(f"EXPLAIN INSERT INTO {table} (user_id, item_id) VALUES (1, 2)")
    assert Counter(row[5] for row in program)["-- TRIGGER copy_rating"] == 1
