"""The log under statements from a plain client."""

import random
import sqlite3
from collections import defaultdict
from contextlib import suppress

import pytest

from recsql import InputError, NotFoundError
from tests.checks import (
    assert_pairs_are_true,
    assert_totals_are_true,
    steps,
    stored_ratings,
    view_scores,
)

ROW = "({u}, {i}, {t}, {k}, {a}, NULL)"
COLUMNS = "user_id, item_id, acted_at, kind, amount, basket_id"
EVENT_FORMS = [
    *[f"INSERT INTO events ({COLUMNS}) VALUES {ROW}"] * 6,
    f"INSERT OR IGNORE INTO events ({COLUMNS}) VALUES {ROW}, ({{v}}, {{i}}, NULL, {{k}}, 1, 'b')",
    "INSERT INTO events (user_id, item_id) VALUES ({u}, {i})",
    f"INSERT INTO events ({COLUMNS})"
    " SELECT {v}, item_id, 5, kind, amount, 1 FROM events WHERE rowid = {r}",
    *(
        f"{verb} INTO events (event_id, {COLUMNS}) VALUES ({{r}} % 3, {ROW[1:]}"
        for verb in ("INSERT", "INSERT OR IGNORE", "REPLACE")
    ),
    "UPDATE OR REPLACE events SET event_id = {r} % 3 WHERE rowid = {s}",
    *(
        f"{verb} INTO events (rowid, {COLUMNS}) VALUES ({{r}}, {ROW[1:]}"
        for verb in ("INSERT", "INSERT OR IGNORE", "INSERT OR FAIL", "REPLACE")
    ),
    *(
        f"UPDATE {how} events SET rowid = {{r}} WHERE rowid = {{s}}"
        for how in ("", "OR IGNORE", "OR REPLACE")
    ),
    "UPDATE events SET amount = -amount WHERE item_id = {i}",
    "UPDATE events SET user_id = {v}, kind = {k} WHERE user_id IS {u}",
    "UPDATE events SET item_id = {i}, acted_at = {t} WHERE rowid = {r}",
    "DELETE FROM events WHERE rowid = {r}",
    "DELETE FROM events WHERE user_id = {u} AND kind = {k}",
    "REPLACE INTO event_kinds VALUES ({k}, {w})",
    "INSERT INTO event_kinds VALUES ({k}, {w}) ON CONFLICT DO UPDATE SET weight = weight + 1",
    "UPDATE event_kinds SET weight = -weight WHERE weight = {w}",
    "UPDATE OR REPLACE event_kinds SET kind = {k} WHERE weight = {w}",
    "DELETE FROM event_kinds WHERE kind = {k}",
]


def totals_by_hand(client):
    weights = {kind.lower(): weight for kind, weight in client.execute("SELECT * FROM event_kinds")}
    weights = {"add_to_cart": weights.get("cart", 0), **weights, "": 1}
    totals, times = defaultdict(float), defaultdict(list)
    (in_purchases,) = client.execute("SELECT in_purchases FROM state").fetchone()
    for user, item, time, kind, amount, _ in client.execute(f"SELECT {COLUMNS} FROM events"):
        weight, amount = weights.get((kind or "").lower(), 0), 1 if amount is None else amount
        worth = -abs(weight * amount) if min(weight, amount) < 0 else weight * amount
        totals[user, item] += worth / (weights["purchase"] if in_purchases and kind else 1)
        times[user, item] += [] if time is None else [time]
    return {
        pair: (pytest.approx(total), max(times[pair], default=None))
        for pair, total in totals.items()
        if None not in pair and total > 1e-9
    }


def ratings_of(client):
    return {
        (u, i): (rating, time) for u, i, rating, time in client.execute("SELECT * FROM ratings")
    }


@pytest.fixture
def shop(empty):
    empty.set_weights(view=1)
    return empty


@pytest.mark.parametrize(("seed", "recursive"), [(0, "OFF"), (1, "OFF"), (2, "ON")])
def test_any_statement_leaves_the_ratings_and_pairs_true(shop, client, seed, recursive):
    client.executescript(f"PRAGMA recursive_triggers = {recursive}; PRAGMA synchronous = OFF")
    rng, most = random.Random(seed), 0
    for _ in range(500):
        u, v, i = rng.choices([1, 2, 3, 4, "NULL"], k=3)
        r, s = rng.choices(range(1, 30), k=2)
        k = rng.choice(["'view'", "'VIEW'", "'cart'", "'Add_To_Cart'", "'odd'", "'return'", "NULL"])
        a, w = rng.choice([1, 1, 3, -1, 0.1, 0.2, -0.3, "NULL"]), rng.choice([0, 1, 3, -2, 0.5])
        t = rng.choice([10, 20.5, 30, 1.7e12, "NULL"])
        with suppress(sqlite3.IntegrityError):
            client.execute(rng.choice(EVENT_FORMS).format(**locals()))
        assert ratings_of(client) == totals_by_hand(client)
        assert_pairs_are_true(client)
        most = max(most, len(ratings_of(client)))
    assert most > 8 and shop.check() == []
    assert_totals_are_true(client)
    client.execute("DELETE FROM events")
    assert not stored_ratings(client)


def test_a_purchase_from_any_client_changes_the_list(shop, client):
    log = "INSERT INTO events (user_id, item_id, kind) VALUES (?, ?, 'Purchase')"
    client.executemany(log, [("a", "tea"), ("a", "jam"), ("b", "oat"), ("b", "mug"), ("me", "tea")])
    assert view_scores(client, "me") == {"jam": 5}
    client.execute(log, ("me", "oat"))
    assert view_scores(client, "me") == {"jam": 5, "mug": 5}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("NULL, NULL, 1, 1", "needs a user_id or an item_id"),
        ("'a', '', 1, 1", "not empty"),
        ("'a', 8.0, 1, 1", "bind ids as strings"),
        ("'a', 'b', 'today', 1", "Unix seconds"),
        ("'a', 'b', 1, 'two'", "finite number"),
    ],
)
def test_what_is_no_event_is_refused(shop, client, row, cause):
    with pytest.raises(sqlite3.IntegrityError, match=cause):
        client.execute(f"INSERT INTO events (user_id, item_id, acted_at, amount) VALUES ({row})")
    assert shop.status().events == 0


def test_an_unfamiliar_kind_is_kept_and_weighs_nothing_until_it_has_a_weight(run, shop):
    assert (
        run("log", "ann", "tea", "--kind", "share", "--amount", 3).stdout
        == "Logged share by user ann on item tea.\n"
    )
    assert "no weight for share" in run("status").stdout and not [*shop.export()]
    assert "share" in run("weights", "share=2", "add_to_cart=4").stdout
    assert [row[:3] for row in shop.export()] == [("ann", "tea", 6)]
    assert (shop.weights()["cart"], shop.status().unfamiliar) == (4, None)


def test_an_event_is_logged_with_all_its_parts(run, shop):
    run("log", "", "tea", "--kind", "view", "--amount", -2, "--basket", 7, "--time", "2024-03-01")
    assert [*shop.export_events()] == [(None, "tea", 1709251200, "view", -2, "7", None)]
    assert shop.log_event("ann", "tea", time=1709251200500).acted_at == 1709251200.5
    assert "cannot be a time" in run("log", "ann", "tea", "--time", "soon", code=1).stderr


def test_stars_are_left_alone(example, client):
    before = stored_ratings(client)
    example.set_weights(view=2)
    example.log_event(7, 1, kind="purchase")
    example.log_event(7, "Summer Banner")
    client.execute("UPDATE event_kinds SET weight = 9")
    assert stored_ratings(client) == before and example.check() == []
    assert (example.status().events, example.status().totalled) == (2, False)


def test_likes_become_events_when_a_weight_is_set(empty, client):
    empty.import_ratings([("ann", "tea", 1, 1700000000), ("bo", "tea", 1, None)])
    client.execute(
        f"INSERT INTO events ({COLUMNS}) VALUES ('ann', 'tea', 1700000005, 'cart', 1, NULL)"
    )
    client.execute("UPDATE event_kinds SET weight = 4 WHERE kind = 'cart'")
    assert ratings_of(client) == {("ann", "tea"): (5, 1700000005), ("bo", "tea"): (1, None)}


def test_a_direct_write_sets_a_total_that_lasts_and_that_events_add_to(shop, client):
    def totals():
        assert shop.check() == []
        return {item: rating for _, item, rating in stored_ratings(client)}

    for item in ("tea", "jam", "oat"):
        shop.log_event("ann", item, kind="view")
    shop.rate("ann", "tea", 4)
    client.execute("DELETE FROM ratings WHERE item_id = 'jam'")
    client.execute("INSERT INTO ratings VALUES ('ann', 'mug', -1, NULL)")
    shop.import_ratings([("ann", "pot", 1)])
    shop.rebuild()
    assert totals() == {"tea": 4, "oat": 1, "mug": -1, "pot": 1}
    for item in ("tea", "jam"):
        shop.log_event("ann", item, kind="cart")
    assert totals() == {"tea": 7, "jam": 3, "oat": 1, "mug": -1, "pot": 1}
    with pytest.raises(InputError, match="totals of events, and these are stars"):
        shop.import_ratings([("ann", "tea", 4.5)])
    shop.import_ratings([("ann", "tea", 4.5)], replace=True)
    shop.log_event("ann", "tea")
    assert totals() == {"tea": 4.5} and shop.status().events == 6


def test_forget_removes_the_events_behind_a_rating_or_a_user(shop, client):
    for user, item, amount in (
        ("ann", "tea", 2),
        ("ann", "jam", 1),
        ("ann", "mug", -1),
        ("bo", "tea", 1),
    ):
        shop.log_event(user, item, amount=amount)
    assert (shop.forget("ann", "tea"), shop.forget("ann", "mug")) == (1, 0)
    assert [event[:2] for event in shop.export_events()] == [("ann", "jam"), ("bo", "tea")]
    shop.rate("ann", "oat", 2)
    assert shop.forget("ann") == 2 and shop.check() == []
    assert "ann" not in "".join(line for line in client.iterdump() if line.startswith("INSERT"))
    with pytest.raises(NotFoundError):
        shop.forget("ann")


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TRIGGER event_after_insert; INSERT INTO events SELECT * FROM events",
        "DROP TRIGGER event_after_delete; DELETE FROM events",
        "DROP TRIGGER kind_after_update; UPDATE event_kinds SET weight = 2",
    ],
)
def test_check_finds_wrong_totals_and_rebuild_mends_them(shop, client, damage):
    shop.log_event("ann", "tea", kind="view")
    client.executescript(damage)
    assert shop.check() == ["Ratings that are not the totals of their events: 1. Run rebuild()."]
    shop.rebuild()
    assert ratings_of(client) == totals_by_hand(client)


def test_an_event_costs_little_more_than_a_rating_however_long_the_log(shop, client):
    shop.import_ratings([{"user": n % 20, "item": n % 101, "kind": "view"} for n in range(5000)])
    event = steps(client, "INSERT INTO events (user_id, item_id, kind) VALUES (1, 'new', 'view')")
    shop.import_ratings([(*row[:2], 2) for row in shop.export()], replace=True)
    assert event < 1.5 * steps(client, "INSERT INTO ratings VALUES (1, 'newer', 2, NULL)")


def test_only_the_goal_converts_in_any_spelling(shop):
    kinds = {1: "view", 2: "Transaction", 3: "purchase", 4: "dislike"}
    for goal, converted in ("buy", 1), (None, 2):
        shop.start_experiment("distance", "affinity", users=10, goal=goal)
        for user, kind in kinds.items():
            shop.log_exposure(f"{goal}{user}")
            shop.log_event(f"{goal}{user}", "tea", kind=kind, amount=-1 if user == 3 else 1)
        assert sum(arm.converted for arm in shop.stop_experiment().arms) == converted
