import shutil
from types import SimpleNamespace

import pytest
from hypothesis import given

from recsql import RecsqlError
from recsql.fitting import pair_weights
from recsql.selfjoin import duck
from tests import oracle
from tests.checks import (
    CUT,
    UNSTORED,
    assert_pairs_are_true,
    assert_same_list,
    database_of,
    view_scores,
)

WORKED = {
    1: [0.222, 0.222, 0.091, 0.400, 0.286],
    2: [0.105, 0.167, 0.051, 0.182],
    3: [0.065, 0.182, 0.154],
    4: [0.053, 0.103],
    5: [0.148],
}


def test_the_worked_example_comes_out_of_a_plain_query(example, client):
    query = (
        "SELECT round(similarity, 3) FROM similarity"
        " WHERE item_id = :i AND other_id > :i ORDER BY other_id"
    )
    assert {item: [s for (s,) in client.execute(query, {"i": item})] for item in WORKED} == WORKED


@given(oracle.rating_sets)
def test_pairs_and_lists_equal_the_oracle_ties_included(rows):
    with database_of(rows) as (recommender, client):
        assert_pairs_are_true(client)
        everyone = [*recommender.recommend_all(3)]
        for user in oracle.by_user(rows):
            expected = oracle.top(rows, user, 3)
            assert_same_list(recommender.recommend(user, 3), expected)
            assert_same_list([row for row in everyone if row.user_id == user], expected)


@pytest.mark.parametrize("shape", [(200, 20, 12), (60, 400, 6)], ids=["dense", "sparse"])
def test_duckdb_in_many_blocks_stores_the_same_rows_as_sqlite(empty, client, monkeypatch, shape):
    monkeypatch.setattr(duck, "BLOCK_PAIRS", 30)
    empty.import_ratings(oracle.random_ratings(*shape))
    rows = {}
    for engine in ("sqlite", "duckdb"):
        assert empty.rebuild(engine).engine == engine
        rows[engine] = client.execute("SELECT * FROM pairs").fetchall()
    assert rows["duckdb"] == rows["sqlite"]
    assert_pairs_are_true(client)


def test_the_size_of_the_data_chooses_the_engine(example, client):
    assert example.rebuild().engine == "sqlite"
    example.import_ratings(oracle.random_ratings(300, 60, 30))
    assert example.rebuild().engine == "duckdb"
    assert_pairs_are_true(client)


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        ("UPDATE pairs SET sum_sq_diff = sum_sq_diff + 1e-6 WHERE item_key = 1", "item_pairs`: 5."),
        ("UPDATE pairs SET co_raters = 99 WHERE item_key = 1 AND other_key = 2", "item_pairs`: 1."),
        ("DELETE FROM pairs WHERE item_key = 6", "item_pairs`: 5."),
        ("INSERT INTO pairs VALUES (2, 2, 1, 0), (99, 1, 1, 0)", "item_pairs`: 2."),
        (
            "DROP TRIGGER rating_after_insert; INSERT INTO ratings VALUES (7, 9, 1, 0)",
            "triggers: 1.",
        ),
    ],
)
def test_check_finds_damage_and_rebuild_mends_it(example, client, damage, found):
    assert example.check() == []
    client.executescript(damage)
    assert example.check()[0].endswith(f"{found} Run rebuild().")
    example.rebuild()
    assert example.check() == []
    assert_pairs_are_true(client)


def test_a_database_with_no_ratings_checks_and_rebuilds(empty):
    empty.import_items(oracle.FILMS)
    assert (empty.check(), empty.rebuild("duckdb").pairs) == ([], 0)


@pytest.mark.parametrize("limits", [CUT, UNSTORED], ids=["cut", "unstored"])
def test_distance_stays_exact_without_all_pairs(empty, client, limits):
    rows = oracle.random_ratings(20, 12, 5)
    summary = empty.import_ratings(rows, **limits)
    assert summary.added == 100 and "max_pairs" in summary.notes[-1]
    empty.use("distance")
    empty.rate("1", "new", 2)
    empty.rate("2", "new", 4)
    rows += [("1", "new", 2), ("2", "new", 4)]
    assert bool(client.execute("SELECT * FROM pairs").fetchone()) == (limits is CUT)
    assert_pairs_are_true(client)
    expected = oracle.top(rows, "3", 99)
    assert_same_list(empty.recommend(3, 99), expected)
    assert view_scores(client, 3) == pytest.approx({item: score for item, score, _ in expected})
    item, score, _ = expected[0]
    assert sum(term.contribution for term in empty.explain(3, item)) == pytest.approx(score)
    neighbors = empty.similar(1)
    in_view = dict(
        client.execute("SELECT other_id, similarity FROM similar_items WHERE item_id = 1")
    )
    assert in_view == {i: 1 / (1 + s) for (j, i), (_, s) in oracle.pairs(rows).items() if j == "1"}
    assert empty.rebuild().pairs == (13 * 3 if limits is CUT else None)  # the limits are remembered
    assert empty.rebuild(max_pairs=1000).pairs == len(oracle.pairs(rows)) // 2
    assert empty.similar(1) == neighbors


def test_only_pairs_that_are_not_stored_have_a_limit_in_memory(example, monkeypatch):
    monkeypatch.setattr(pair_weights, "MOST_PAIRS", 5)
    assert len([*example.recommend_all(model="distance")]) == 7
    example.rebuild(max_pairs=0)
    with pytest.raises(RecsqlError, match="18 item pairs.*trained model"):
        example.recommend_all(model="distance")


def test_a_build_that_the_disk_cannot_hold_is_refused_first(example, client, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(RecsqlError, match="MB of disk.*max_pairs=0"):
        example.rebuild()
    assert_pairs_are_true(client)
