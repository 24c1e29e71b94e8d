from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recsql import Recommender
from tests import oracle
from tests.checks import assert_pairs_are_true, assert_totals_are_true, database_of
from tests.store.test_events import ratings_of, totals_by_hand

INPUTS = oracle.ROOT / "tests" / "inputs"
ORDERED = {"ann TEA": 5, "ann JAM": 1, "bo TEA": 1, "bo OAT": 2, "cy JAM": 2}
KEYS = ("user_id", "item_id", "acted_at", "kind", "amount", "basket_id")
logs = st.lists(
    st.tuples(
        st.sampled_from(["a", "b", None]),
        st.sampled_from(["x", "y", "z"]),
        st.sampled_from([None, 1700000000.0, 1700000000.5]),
        st.sampled_from(["view", "cart"]),
        st.sampled_from([1.0, -1.0]),
        st.sampled_from(["1", "2"]),
    ),
    min_size=1,
    max_size=8,
)


def totals(recommender):
    return {f"{user} {item}": rating for user, item, rating, _ in recommender.export()}


def test_orders_and_an_overlapping_export(run, empty):
    said = run("import", INPUTS / "orders.csv").stdout
    assert said == "12 events added (2 by guests), 4 titles.\n5 ratings added.\n"
    assert totals(empty) == ORDERED
    assert "Green tea" in run("recommend", "cy").stdout
    assert run("import", INPUTS / "orders.csv").stdout.startswith(
        "0 events added, 12 already stored"
    )
    run("import", INPUTS / "orders-later.csv")
    assert (empty.status().events, totals(empty)) == (13, ORDERED | {"cy JAM": 6})


def test_clicks(run, empty):
    run("import", INPUTS / "clicks.csv")
    assert (empty.status().events, totals(empty)) == (
        7,
        {"41 7": 10, "41 9": 1, "42 9": 1, "42 8": 1},
    )
    empty.set_weights(view=0, purchase=10)
    assert totals(empty) == {"41 7": 13}


def test_an_unfamiliar_kind_stops_the_import_until_it_has_a_weight(run, empty):
    error = run("import", INPUTS / "odd-kinds.csv", code=1).stderr
    assert '"snoozed"' in error and "--weight snoozed=0" in error
    run("import", INPUTS / "odd-kinds.csv", "--weight", "snoozed=0")
    assert (empty.status().events, empty.status().ratings) == (3, 2)
    assert (
        "--weight is for a log" in run("import", oracle.EXAMPLE, "--weight", "a=1", code=1).stderr
    )


def test_likes_give_the_ratings_that_they_always_did(run, empty):
    for _ in range(2):
        run("import", INPUTS / "likes.csv")
        assert {(rating, time) for *_, rating, time in empty.export()} == {(1, None)}
    assert [row.item_id for row in empty.recommend("di")] == ["jam", "oats"]


def test_a_return_marked_twice_is_still_a_return(empty):
    rows = [
        {"user": "a", "item": "x", "event": kind, "quantity": n}
        for kind, n in (("purchase", 3), ("refund", -1))
    ]
    empty.import_ratings(rows)
    assert totals(empty) == {"a x": 10}


@settings(max_examples=30)
@given(st.lists(logs, min_size=1, max_size=3), st.booleans())
def test_each_event_is_kept_as_often_as_the_source_that_has_it_most(sources, at_once):
    sources = [rows + rows[:1] for rows in sources]
    expected = Counter()
    for rows in sources:
        expected |= Counter(rows)
    first, *rest = ([dict(zip(KEYS, row, strict=True)) for row in rows] for rows in sources)
    with database_of(first, *rest * at_once) as (recommender, client):
        for rows in rest:
            recommender.import_ratings(rows)
        assert Counter(event[:6] for event in recommender.export_events()) == expected
        assert ratings_of(client) == totals_by_hand(client)
        assert_pairs_are_true(client)
        assert_totals_are_true(client)
        assert client.execute("SELECT count(*) FROM user_keys").fetchone() == (
            recommender.status().users,
        )


@pytest.mark.parametrize("form", ["csv", "tsv", "json", "jsonl"])
def test_an_export_of_the_log_imports_back_the_same(run, empty, tmp_path, form):
    empty.import_ratings(INPUTS / "orders.csv")
    empty.log_event("=1+1", "7.5", kind="return", amount=-0.5, basket="007")
    empty.log_event("ann", kind="signup")
    empty.log_event("ann", "TEA", kind="snoozed", id="7.0")
    (tmp_path / "out").write_bytes(run("export", "--events", "--format", form).stdout_bytes)
    with Recommender(tmp_path / "copy.db") as copy:
        copy.import_ratings(tmp_path / "out")
        assert [*copy.export_events()] == [*empty.export_events()]
        assert [*copy.export()] == [*empty.export()]
    assert empty.import_ratings(tmp_path / "out").events == 0


def test_a_log_beside_stars_is_only_logged_unless_it_replaces_them(example):
    before = totals(example)
    assert "not added to them" in example.import_ratings(INPUTS / "orders.csv").notes[-1]
    assert (totals(example), example.status().events) == (before, 12)
    assert example.import_ratings(INPUTS / "clicks.csv", replace=True).removed == 35
    assert (example.status().events, example.status().ratings, example.check()) == (7, 4, [])


def test_replacing_the_log_keeps_what_an_experiment_counts(empty):
    empty.import_ratings(INPUTS / "likes.csv")
    empty.start_experiment("distance", "affinity", users=10)
    empty.log_exposure("di")
    empty.log_event("di")
    empty.import_ratings([("ed", "tea")], replace=True)
    assert sum(arm.converted for arm in empty.experiment_report().arms) == 1
    assert totals(empty) == {"ed tea": 1}


def test_a_catalogues_title_beats_one_from_a_log(empty):
    empty.import_items([{"item": "TEA", "title": "Sencha"}])
    assert empty.import_ratings(INPUTS / "orders.csv").titles == 3
    assert empty.similar("plum jam")[0].title == "Sencha"


def test_a_model_that_predicts_stars_says_that_it_does_not_suit_totals(run, empty):
    empty.import_ratings(INPUTS / "orders.csv")
    assert "does not suit" in run("train", "mf").stderr
    assert "does not suit" not in run("train", "ease").stderr + run("train", "item-knn").stderr
    with pytest.warns(UserWarning, match="bias predicts stars"):
        empty.train("bias")
