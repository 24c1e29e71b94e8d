"""The trend's counts under statements from a plain client, against an oracle and the arrays."""

import random
import sqlite3
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress

import pytest

from recsql.core import trend
from recsql.resources import sql
from recsql.store import Database
from tests.checks import steps
from tests.datasets import DAY, START

COLUMNS = "user_id, item_id, acted_at, kind, amount, basket_id"
ROW = "{u}, {i}, {t}, {k}, {a}, {b}"
EVENT_FORMS = [
    *[f"INSERT INTO events ({COLUMNS}) VALUES ({ROW})"] * 5,
    f"INSERT OR IGNORE INTO events ({COLUMNS}) VALUES ({ROW}), ({ROW})",
    f"INSERT INTO events ({COLUMNS}) SELECT {{v}}, item_id, acted_at, kind, 1, {{b}} FROM events"
    " WHERE rowid IN ({r}, {s})",
    "INSERT INTO events (user_id, item_id, acted_at) SELECT column1, {i}, {t}"
    " FROM (VALUES (1), (2), (3), (4), (5), (6))",
    *(
        f"{verb} INTO events (rowid, {COLUMNS}) VALUES ({{r}}, {ROW}), ({{s}}, {ROW})"
        for verb in ("INSERT", "INSERT OR IGNORE", "INSERT OR FAIL", "REPLACE")
    ),
    *(
        f"UPDATE {how} events SET rowid = {{r}}, acted_at = {{t}} WHERE rowid = {{s}}"
        for how in ("", "OR IGNORE", "OR REPLACE")
    ),
    f"REPLACE INTO events ({COLUMNS}, event_id) VALUES ({ROW}, {{r}} % 4)",
    "UPDATE OR REPLACE events SET event_id = {r} % 4, rowid = {s} WHERE rowid = {r}",
    "UPDATE events SET amount = -amount WHERE item_id = {i}",
    "UPDATE events SET user_id = {v}, basket_id = {b} WHERE user_id IS {u}",
    "UPDATE events SET item_id = {i}, acted_at = {t}, kind = {k} WHERE rowid = {r}",
    "DELETE FROM events WHERE rowid IN ({r}, (SELECT max(rowid) FROM events))",
    "DELETE FROM events WHERE user_id IS {u}",
    "DELETE FROM events WHERE acted_at >= {t} AND item_id = {i}",
    "REPLACE INTO event_kinds VALUES ({k}, {w})",
    "UPDATE OR REPLACE event_kinds SET kind = {k} WHERE weight = {w} AND kind <> 'purchase'",
    "DELETE FROM event_kinds WHERE kind = {k}",
]
STAR_FORMS = [
    *["REPLACE INTO ratings VALUES ({u}, {i}, {w}, {t})"] * 4,
    "INSERT OR IGNORE INTO ratings VALUES ({u}, {i}, 4, {t}), ({v}, {i}, 2, {t})",
    "UPDATE ratings SET rated_at = {t} WHERE item_id = {i} AND user_id < 9",
    "UPDATE OR REPLACE ratings SET user_id = {v} WHERE user_id = {u}",
    "DELETE FROM ratings WHERE user_id = {u} AND item_id = {i}",
]
TRENDING = "SELECT item_id, score FROM trending_items WHERE score > 0"


def actions_of(client):
    """(person, item, day, whether it shows interest), and for an item the person apart."""
    rows = client.execute(
        "SELECT user_id, basket_id, event, item_id, acted_at, worth > 0 FROM weighed_events"
        " UNION ALL SELECT user_id, NULL, NULL, item_id, rated_at, 1 FROM ratings, state"
        " WHERE NOT totalled"
    )
    return [
        (user or ("basket", basket or ""), user or basket or event, item, at // DAY, item and good)
        for user, basket, event, item, at, good in rows
        if at is not None and 0 <= at // DAY <= time.time() // DAY + 1
    ]


def recent_by_hand(actions):
    people, takers = defaultdict(set), set()
    for person, apart, item, day, good in actions:
        if good:
            people[day].add(person)
            takers.add((person, apart, item, day))
    days, busy = sorted(people), []
    for place, day in enumerate(days):
        before = [min(len(people[each]), 20) for each in days[:place][-28:]]
        lone = day == days[-1] and len(people[day]) == 1 and day - days[place - 1] > 7
        if not before or (len(people[day]) >= sum(before) / len(before) / 2 and not lone):
            busy.append(day)
    recent = Counter()
    for _, _, item, day in takers:
        age = sum(
            min(later - max(earlier, day), 7) if later - earlier <= 7 else earlier >= day
            for earlier, later in zip(busy, busy[1:], strict=False)
            if later > day
        )
        if age < 35:
            recent[item] += (1 - age % 7 / 14) / 2 ** (age // 7)
    return dict(recent)


def recent_by_arrays(path):
    with closing(Database(path, timeout=5)) as database, database.reading() as store:
        data = store.arrays.snapshot().data
    return {data.item_id(item): score for item, score in enumerate(trend.recent(data)) if score}


def assert_trend_is_true(client):
    actions = actions_of(client)
    assert dict(client.execute(TRENDING)) == pytest.approx(recent_by_hand(actions))
    chart = "SELECT day, actions FROM active_days, horizon WHERE actions AND day <= horizon_day"
    assert dict(client.execute(chart)) == Counter(day for *_, day, _ in actions)


@pytest.mark.parametrize("recursive", ["OFF", "ON"])
@pytest.mark.parametrize("stars", [False, True], ids=["log", "stars"])
def test_any_statement_leaves_the_trend_true(empty, client, path, stars, recursive):
    if stars:
        empty.import_ratings([(9, "a", 2, None), (9, "b", 5, None)])
    empty.set_weights(view=1)
    client.execute("INSERT INTO merged_users (old_id, new_id) VALUES ('6', '1')")
    client.executescript(f"PRAGMA recursive_triggers = {recursive}; PRAGMA synchronous = OFF")
    rng = random.Random(f"{stars}{recursive}")
    days = [0, 7, 14, 21, 27, 34, 41, 42, 48, 55, 55, 56, 56, 59, 63, 200, 201, 1e5]
    for turn in range(300):
        u, v = rng.choices([1, 2, 3, "NULL", "NULL"], k=2)
        i = rng.choice(["'a'", "'a'", "'b'", "'c'", "NULL"])
        r, s = rng.choices(range(-1, 40), k=2)
        k = rng.choice(["'view'", "'Add_To_Cart'", "'cart'", "'odd'", "'return'", "NULL", "NULL"])
        a, w = rng.choice([1, 1, 3, -1, "NULL"]), rng.choice([0, 1, 3, -2])
        b = rng.choice([1, 1, 2, "''", "NULL"])
        at = START + DAY * rng.choice(days) + rng.choice([0, 60.5])
        t = rng.choice([at] * 6 + [at * 1000, "NULL", -5])
        with suppress(sqlite3.IntegrityError):
            client.execute(rng.choice(EVENT_FORMS + stars * 2 * STAR_FORMS).format(**locals()))
        assert_trend_is_true(client)
        if turn % 50 == 49:
            assert empty.check() == []
            assert recent_by_arrays(path) == pytest.approx(dict(client.execute(TRENDING)))


def daily_orders(days, people=12, first_day=0):
    return [
        {"user": f"u{(7 * day + n) % 40}", "item": f"i{(day + n * n + line) % 25}", "time": at}
        for day in range(first_day, first_day + days)
        for n in range(people)
        for line in range(2)
        for at in [START + day * DAY + n]
    ]


def test_imports_and_forgetting_leave_the_trend_true(empty, client):
    def stars(rows):
        return [row | {"rating": 2 + len(row["user"])} for row in rows]

    for change in (
        lambda: empty.import_ratings(daily_orders(50)),
        lambda: empty.import_ratings(daily_orders(5, 15, 30), daily_orders(3, 9, 300)),
        lambda: empty.forget("u3"),
        lambda: empty.forget("u4", "i8"),
        lambda: empty.import_ratings(daily_orders(9), replace=True),
        lambda: empty.import_ratings(stars(daily_orders(60)), replace=True),
        lambda: empty.import_ratings(stars(daily_orders(1, 3, 61))),
        lambda: empty.import_ratings(stars(daily_orders(20, 9, 70))),
        lambda: empty.import_ratings(daily_orders(2, 9, 88), events=True),
        lambda: empty.forget("u5"),
        lambda: empty.import_ratings(daily_orders(4), replace=True),
    ):
        change()
        assert_trend_is_true(client)
        assert empty.check() == []


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE recent_items SET recent = 1 WHERE item_id = 'i3'",
        "DELETE FROM item_days WHERE item_id = 'i3'",
        "DELETE FROM day_weights",
        "UPDATE active_days SET people = 1",
        "UPDATE trend_state SET events = 0",
        "DROP TRIGGER trend_event_after_insert; INSERT INTO events (item_id) VALUES ('i3')",
    ],
)
def test_check_finds_wrong_counts_and_rebuild_mends_them(empty, client, damage):
    empty.import_ratings(daily_orders(9))
    client.executescript(damage)
    (fault,) = empty.check()
    assert fault.startswith("Counts of recent activity that are wrong")
    empty.rebuild()
    assert empty.check() == []
    assert_trend_is_true(client)


def test_reads_and_writes_cost_the_same_however_many_guests_came(empty, client):
    def costs(new):
        log = "INSERT INTO events (item_id, basket_id, acted_at) VALUES ('i3', {}, {})"
        statements = [
            "SELECT * FROM recommendations WHERE user_id = 'u1'",
            "SELECT * FROM trending_items",
            *(sql(f"pages/{name}") for name in ("counts", "activity", "latest_users")),
            log.format(f"'{new}'", START + 8 * DAY),
            log.format("NULL", START + 8 * DAY),
            "DELETE FROM events WHERE rowid = last_insert_rowid() - 1",
        ]
        return [steps(client, statement) for statement in statements]

    empty.import_ratings(daily_orders(9, people=25))
    few = costs("first")
    guests = [
        {"user": None, "item": "i3", "basket": n or None} for n in [*range(2000), *[0] * 2000]
    ]
    empty.import_ratings([row | {"time": START + 8 * DAY} for row in guests], events=True)
    assert costs("second") == pytest.approx(few, rel=0.2, abs=20)  # steps are counted in tens
