"""Which imported or posted event is which stored one, and what `--sync` removes."""

import sqlite3
from contextlib import closing

import pytest

from recsql import InputError
from recsql.importing import log, ratings
from recsql.store.stepwise import pending_totals
from recsql.store.writes import totals as event_totals
from tests.checks import assert_pairs_are_true

HEADER = "order,customer,sku,quantity,time\n"
TEN_ORDERS = [f"{n},u{n},JAM,1,2024-01-02\n" for n in range(10, 20)]


def totals(recommender):
    return {f"{user} {item}": round(rating, 9) for user, item, rating, _ in recommender.export()}


@pytest.fixture
def orders(run):
    def imported(*lines, flags=(), code=0):
        return run("import", "-", *flags, stdin=HEADER + "".join(lines), code=code)

    return imported


def test_an_edited_order_line_replaces_the_stored_one(orders, empty):
    orders("1,ann,TEA,2,2024-01-01\n", "1,ann,TEA,-1,2024-01-03\n")
    said = orders("1,ann,TEA,3,2024-01-01\n").stdout
    assert said == "0 events added, 1 changed.\n0 ratings added, 1 changed.\n"
    assert totals(empty) == {"ann TEA": 2}  # the return has the other sign, and stays


def test_sync_removes_what_the_source_lost_and_nothing_else(orders, run, empty):
    orders("1,ann,TEA,2,2024-01-01\n", "2,bo,TEA,1,2024-01-01\n", flags=["--sync", "till"])
    orders(
        "1,ann,TEA,2,2024-01-01\n",
        "3,cy,TEA,1,2024-01-01\n",
        *TEN_ORDERS * 2,
        flags=["--sync", "web"],
    )
    orders("4,di,TEA,1,2024-01-01\n")
    run("log", "ed", "TEA", "--kind", "purchase")
    assert "1 removed" in orders(*TEN_ORDERS * 2, flags=["--sync", "web"]).stdout
    assert {pair for pair in totals(empty) if "TEA" in pair} == {
        "ann TEA",
        "bo TEA",
        "di TEA",
        "ed TEA",
    }
    orders("2,bo,TEA,1,2024-01-01\n", flags=["--sync", "till", "--force"])
    assert "ann TEA" not in totals(empty)


def test_a_stored_log_is_claimed_by_its_first_sync(orders, empty, monkeypatch):
    monkeypatch.setattr(log, "RELABELLED_AT_ONCE", 4)
    orders(*TEN_ORDERS)
    assert "0 events added, 10 already stored" in orders(*TEN_ORDERS, flags=["--sync", "a"]).stdout
    orders(*TEN_ORDERS[:9], flags=["--sync", "a"])
    assert empty.status().events == 9


def test_a_truncated_export_is_refused_unless_forced(orders, empty):
    orders(*TEN_ORDERS, flags=["--sync", "shop"])
    error = orders(*TEN_ORDERS[:8], flags=["--sync", "shop"], code=1).stderr
    assert "lacks 2 of the 10 events" in error and "--force" in error
    assert empty.status().events == 10
    orders(*TEN_ORDERS[:8], flags=["--sync", "shop", "--force"])
    assert empty.status().events == 8


@pytest.mark.parametrize("columns", ["1 user_id, 2 item_id", "1 user_id, 2 item_id, 4 rating"])
def test_a_query_with_no_rows_is_a_quiet_hour(run, empty, tmp_path, columns):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.execute(f"CREATE TABLE rows AS SELECT {columns}")
    whole, none = (
        ("import", "shop.db", "--query", f"SELECT * FROM rows WHERE {n}") for n in (1, 0)
    )
    assert "returned no rows" in run(*none).stderr
    run(*whole, "--sync", "shop")
    assert run(*none).stdout == "0 ratings added.\n"
    run("import-items", *none[1:])
    assert "--force" in run(*none, "--sync", "shop", code=1).stderr
    assert "--force" in run(*none, "--replace", code=1).stderr
    assert empty.status().ratings == 1
    run(*none, "--sync", "shop", "--force")
    assert empty.status().ratings == 0


def test_ratings_are_synced_too(empty):
    rows = [(user, "tea", 4) for user in "abcd"]
    empty.import_ratings(rows, sync="reviews")
    empty.import_ratings(rows[1:2], sync="app")
    empty.rate("c", "tea", 2)
    empty.rate("e", "tea", 1)
    with pytest.raises(InputError, match="lacks 3 of the 4 ratings"):
        empty.import_ratings(rows[3:], sync="reviews")
    assert empty.import_ratings(rows[3:], sync="reviews", force=True).removed == 1
    assert totals(empty) == {"b tea": 4, "c tea": 2, "d tea": 4, "e tea": 1}


def test_stored_ratings_are_set_aside_before_the_lock(empty, monkeypatch):
    monkeypatch.setattr(ratings, "MANY_RATINGS", 0)
    empty.import_ratings([("a", "x", 1, 10), ("a", "y", 2, 10), ("b", "x", 3, 10)])
    done = empty.import_ratings(
        [("a", "x", 1, 10), ("a", "y", 5, 10), ("b", "x", 3, 20), ("c", "z", 1, 5)]
    )
    assert (done.added, done.changed, done.unchanged) == (1, 1, 2)
    assert [row[2:] for row in empty.export()] == [(1, 10), (5, 10), (3, 20), (1, 5)]


def test_a_posted_purchase_and_its_imported_line_are_one_event(orders, run, empty):
    post = (
        "log",
        "ann",
        "TEA",
        "--kind",
        "Transaction",
        "--amount",
        2,
        "--basket",
        1,
        "--id",
        "e1",
    )
    run(*post)
    orders("1,ann,TEA,2,2024-01-01\n")
    run(*post)  # a late retry
    assert (empty.status().events, totals(empty)) == (1, {"ann TEA": 2})


@pytest.mark.parametrize("copies", [2, 30])
def test_an_event_with_the_same_id_replaces_it(empty, client, copies):
    row = {"user_id": "ann", "item_id": "TEA", "kind": "view", "event_id": 7}
    empty.write_events([row] * copies)
    assert totals(empty) == {"ann TEA": 1}
    client.execute(
        "INSERT INTO events (user_id, item_id, event_id) VALUES ('bo', 'JAM', 7), (1, 2, 3)"
    )
    assert totals(empty) == {"bo JAM": 1, "1 2": 1}
    empty.import_ratings([{"user": "cy", "item": "OAT", "kind": "cart", "event_id": 7}])
    assert totals(empty) == {"cy OAT": 3, "1 2": 1}


def test_an_order_number_is_refused_as_the_id(run):
    text = "ref,customer,sku\n1,ann,TEA\n1,ann,JAM\n1,ann,OAT\n"
    assert "--basket" in run("import", "-", "--id", "ref", stdin=text, code=1).stderr
    assert "3 ratings added" in run("import", "-", "--basket", "ref", stdin=text).stdout


@pytest.mark.parametrize("flag", ["--basket", "--id"])
def test_events_gain_a_column_that_was_missed(run, empty, flag):
    text = "ref,customer,sku,quantity\nA,ann,TEA,2\nB,ann,TEA,2\nC,,JAM,1\n"
    for flags in ([], [flag, "ref"], []):
        run("import", "-", *flags, stdin=text)
    gained = [event.basket_id or event.event_id for event in empty.export_events()]
    assert (gained, totals(empty)) == (["A", "B", "C"], {"ann TEA": 4})


def test_a_return_takes_away_whatever_its_sign(orders, run, empty, client):
    orders("1,ann,TEA,9,2024-01-01\n")
    run("log", "ann", "TEA", "--kind", "return", "--amount=-2")
    empty.write_events([{"user_id": "ann", "item_id": "TEA", "kind": "refund", "amount": 1}])
    client.execute(
        "INSERT INTO events (user_id, item_id, kind, amount) VALUES ('ann', 'TEA', 'return', -3)"
    )
    assert totals(empty) == {"ann TEA": 3}


@pytest.mark.parametrize("view_first", [True, False])
def test_an_order_line_weighs_as_a_purchase_beside_a_view(orders, run, empty, view_first):
    steps = [
        lambda: orders("1,ann,TEA,2,2024-01-01\n"),
        lambda: run("log", "bo", "TEA", "--kind", "view"),
    ]
    for step in reversed(steps) if view_first else steps:
        step()
    assert totals(empty) == {"ann TEA": 2, "bo TEA": 0.2}
    empty.set_weights(purchase=10)
    assert totals(empty) == {"ann TEA": 2, "bo TEA": 0.1}


def test_imported_order_lines_convert_as_purchases(empty):
    empty.import_ratings([("ann", "TEA")])
    empty.start_experiment("distance", "affinity", users=10, goal="purchase")
    for user in ("bo", "cy"):
        empty.log_exposure(user)
    empty.import_ratings([{"order": 1, "user": "bo", "sku": "TEA", "quantity": 1, "time": 4e9}])
    empty.log_event("cy", "TEA")
    assert sum(arm.converted for arm in empty.experiment_report().arms) == 1


def test_an_event_posted_during_the_comparison_is_not_stored_twice(orders, empty, monkeypatch):
    orders(*TEN_ORDERS)
    compare, posts = log.compare, [{"user_id": "ann", "item_id": "TEA", "basket_id": 1}]

    def then_post(*arguments):
        found = compare(*arguments)
        empty.write_events([posts.pop()] if posts else [])
        return found

    monkeypatch.setattr(log, "compare", then_post)
    orders("1,ann,TEA,2,2024-01-01\n")
    assert (empty.status().events, totals(empty)["ann TEA"]) == (11, 2)


def test_totals_that_an_interrupted_import_left_are_finished_by_refresh(
    orders, empty, client, monkeypatch
):
    orders(*TEN_ORDERS)
    monkeypatch.setattr(event_totals, "FEW_TOTALS", 1)
    monkeypatch.setattr(event_totals, "POSTPONED_SHARE", 1)
    monkeypatch.setattr(pending_totals, "FIRST_STEP", 1)
    lines = [f"1,ann,{item},2,2024-01-01\n" for item in ("TEA", "JAM", "OAT")]
    with monkeypatch.context() as dying:
        dying.setattr(pending_totals, "let_others_write", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            orders(*lines)
    assert (empty.status().events, empty.status().ratings, empty.check()) == (13, 10, [])
    empty.refresh()
    assert empty.status().ratings == 13
    assert (
        "3 changed" in orders(*(line.replace(",2,", ",3,") for line in lines)).stdout.split("\n")[1]
    )
    assert_pairs_are_true(client)
