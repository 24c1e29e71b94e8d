import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recsql import RecsqlError
from recsql.store.ratings import derived
from recsql.store.writes import batch
from tests import oracle
from tests.checks import (
    assert_pairs_are_true,
    assert_same_list,
    assert_totals_are_true,
    database_of,
    entries,
    stored_ratings,
)


@settings(max_examples=30)
@given(oracle.rating_sets, oracle.rating_sets, *[st.booleans()] * 3)
def test_a_second_import_gives_the_same_in_every_way(first, second, replace, in_bulk, rebuilt):
    old, new = ({(u, i): r for u, i, r in rows} for rows in (first, second))
    with database_of(first) as (recommender, client), pytest.MonkeyPatch.context() as patch:
        recommender.train("bias")
        patch.setattr(batch, "TRIGGERED_RATING", 1e12 * in_bulk)
        patch.setattr(batch, "CHANGED_TERM", 1e12 * rebuilt)
        summary = recommender.import_ratings(second, replace=replace)
        assert {(u, i): r for u, i, r in stored_ratings(client)} == (new if replace else old | new)
        assert summary.added == len(new.keys() - old.keys())
        assert summary.changed == sum(old.get(pair, r) != r for pair, r in new.items())
        assert summary.removed == replace * len(old.keys() - new.keys())
        assert_pairs_are_true(client)
        assert_totals_are_true(client)
        assert recommender.check() == []
        # The array scorer works out each user's bias afresh; SQL reads what the import left.
        user = second[0][0]
        fresh = [row for row in recommender.recommend_all(model="bias") if row.user_id == user]
        assert_same_list(recommender.recommend(user, model="bias"), entries(fresh))


def test_the_later_rating_wins_across_imports(empty, client):
    empty.import_ratings(
        [("u", "a", 1, 1700000200), ("u", "b", 1, 1700000200), ("u", "c", 1)[:3] + (None,)]
    )
    client.execute("INSERT INTO ratings VALUES ('u', 'd', 1, '2030-01-01 10:00:00')")
    times = {"a": 1700000100, "b": 1700000300, "c": 1700000100, "d": 1700000300}
    summary = empty.import_ratings([("u", item, 2, time) for item, time in times.items()])
    assert (summary.older, summary.changed) == (2, 2)
    assert [rating.rating for rating in empty.export()] == [1, 2, 2, 1]


def test_a_time_with_grouped_digits_is_kept(empty, tmp_path):
    (tmp_path / "r.csv").write_text('user,item,rating,timestamp\nu,a,1,"964,982,703"\n')
    empty.import_ratings(tmp_path / "r.csv")
    assert [*empty.export()] == [("u", "a", 1, 964982703)]


def test_the_same_rating_made_again_moves_its_time(empty):
    for time, kept in (1700000200, 1700000200), (1700000100, 1700000200), (1700000300, 1700000300):
        empty.import_ratings([("u", "a", 1, time)])
        assert [*empty.export()] == [("u", "a", 1, kept)]


def test_a_small_import_neither_measures_nor_rebuilds_the_rest(empty, client, monkeypatch):
    empty.import_ratings(oracle.random_ratings(100, 50, 10))
    for name in ("size", "recount"):
        monkeypatch.delattr(derived, name)
    assert empty.import_ratings([("1", "new", 3), ("new", "2", 4)]).added == 2
    assert_pairs_are_true(client)


def test_ratings_beyond_the_stored_scale_get_a_note(example):
    assert "beyond" not in example.import_ratings([("a", "1", 1), ("a", "2", 5)]).notes[-1]
    assert "from 2 to 9, beyond" in example.import_ratings([("b", "1", 2), ("b", "2", 9)]).notes[-1]


def test_replace_keeps_titles_and_models_and_refuses_nothing(example):
    example.train("popular")
    with pytest.raises(RecsqlError, match="no ratings"):
        example.import_ratings([], replace=True)
    assert example.import_ratings([("new", "1", 3)], replace=True).removed == 35
    assert example.recommend("new", 1, model="popular")[0].title == "Paper Boats (1998)"


def test_an_import_that_passes_the_limit_cuts_the_pairs_and_keeps_the_ratings(example):
    example.rebuild(max_pairs=1000, neighbors=2)
    summary = example.import_ratings([("heavy", str(item), 3) for item in range(5000)])
    assert summary.added == 5000 and "max_pairs" in summary.notes[-1]
    assert example.status().pairs == 2 * 5000


@pytest.mark.parametrize("rebuilt", [False, True])
def test_forgetting_a_user_with_a_huge_rating_leaves_true_pairs(
    example, client, monkeypatch, rebuilt
):
    monkeypatch.setattr(batch, "REMOVED_TERM", 1e12 * rebuilt)
    example.import_ratings([("odd", 1, 1e9), ("odd", 2, 0.1), ("odd", "own", 2)])
    assert (example.forget(2), example.forget("odd")) == (6, 3)
    assert_pairs_are_true(client)
    assert_totals_are_true(client)


def test_a_batch_writes_each_pair_once(empty, client):
    empty.import_ratings(oracle.random_ratings(300, 200, 40))
    client.executescript(
        "CREATE TABLE writes AS SELECT 0 AS n;"
        + "".join(
            f"CREATE TRIGGER count_{verb} AFTER {verb} ON pairs"
            " BEGIN UPDATE writes SET n = n + 1; END;"
            for verb in ("INSERT", "UPDATE")
        )
    )
    empty.import_ratings([(f"new{user}", item, user) for user in range(5) for item in range(1, 21)])
    assert client.execute("SELECT n FROM writes").fetchone() == (20 * 19,)


def test_milliseconds_under_the_header_of_an_export_are_stored_as_seconds(empty):
    empty.import_ratings([{"user_id": "u", "item_id": "a", "rating": 1, "rated_at": 1700000000500}])
    assert [*empty.export()] == [("u", "a", 1, 1700000000.5)]
