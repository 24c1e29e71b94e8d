"""What is passed over to save time must never change a result."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql import Recommender
from recsql.algorithms import build, train
from recsql.core import scoring
from recsql.fitting.neighbor_search import nearest
from recsql.messages.progress import silent
from recsql.store.scoring import scores
from tests import oracle
from tests.checks import assert_same_list, assert_totals_are_true, database_of, entries, steps
from tests.datasets import from_table, random_table


@pytest.mark.parametrize("spec", ["als:factors=4", "mf:factors=4", "bpr:factors=4,epochs=5"])
def test_an_upper_bound_on_scores_never_changes_a_list(spec, monkeypatch):
    monkeypatch.setattr(scoring, "FIRST_CANDIDATES", 2)
    monkeypatch.setattr(scoring, "GROWTH", 2)
    ratings = from_table(random_table(0, users=40, items=90, density=np.linspace(0.5, 0, 90) ** 2))
    scorer, users = scoring.Scorer(train(build(spec), ratings), ratings), np.arange(40)[::-1]
    allowed = np.arange(90) % 7 > 0
    table = np.where(allowed, scorer.scores(users)[0], np.nan)
    table[39 - ratings.users, ratings.items] = np.nan
    found = scorer.lists(users, 3, allowed)
    assert found.users.tolist() == users.repeat(3).tolist()
    assert found.scores == pytest.approx(-np.sort(-table)[:, :3].ravel())
    assert table[39 - found.users, found.items] == pytest.approx(found.scores)


@pytest.mark.parametrize("spec", ["als:factors=4", "mf:factors=20"])
def test_in_sql_too(path, spec, monkeypatch):
    in_sql = Recommender(path, in_memory=False)
    in_sql.import_ratings(oracle.random_ratings(30, 60, 8))
    in_sql.train(spec, name="factors")
    in_sql.rate("late", 1, 5)
    asked = [(user, n) for user in ("late", *range(1, 9)) for n in (1, 4, 30)]
    expected = [in_sql.recommend(*each, model="factors", exclude=[2, 3]) for each in asked]
    monkeypatch.setattr(scores, "FIRST_CANDIDATES", 6)
    for each, rows in zip(asked, expected, strict=True):
        assert_same_list(in_sql.recommend(*each, model="factors", exclude=[2, 3]), entries(rows))


@given(st.integers(0, 999), st.sampled_from([0, 3]))
def test_cosines_beside_a_giant_are_those_of_the_whole_table(seed, centre):
    table = random_table(seed, users=12, items=80, density=0.06)
    table[0, 2:] = random_table(seed + 1, users=1, items=78, density=1)
    ratings, x = from_table(table), np.nan_to_num(table - centre)
    found = nearest(ratings, ratings.values - centre, "items", "cosine", 3, silent, shrinkage=2)
    shared = np.isfinite(table).T.astype(int) @ np.isfinite(table)
    lengths = np.maximum(np.linalg.norm(x, axis=0), 1e-9)
    true = x.T @ x / np.outer(lengths, lengths) * shared / (shared + 2) * (1 - np.eye(80))
    assert found.strengths == pytest.approx(true[found.neighbors, found.owners])
    for item in range(80):
        best = [each for each in np.sort(true[item])[-3:] if each > 1e-12]
        assert np.sort(found.strengths[found.owners == item]) == pytest.approx(best)


def test_packs_follow_every_way_of_writing(example, client):
    def packed():
        assert_totals_are_true(client)
        return client.execute("SELECT count(*) FROM packed_ratings").fetchone()[0]

    assert packed() == 7
    client.executescript(
        "UPDATE ratings SET rated_at = 5 WHERE user_id = 1; DELETE FROM ratings WHERE user_id = 2;"
        "REPLACE INTO ratings VALUES (3, 1, 0.1, NULL)"
    )
    assert packed() == 4
    example.train("bias")
    assert packed() == 6
    example.import_ratings([(4, item, 1, 9) for item in range(9)])
    assert packed() == 6
    client.execute("UPDATE packed_ratings SET pack = substr(pack, iif(length(pack) % 2, 17, 21))")
    assert "rebuild" in example.check()[0]
    example.rebuild()
    assert packed() == 6


@pytest.mark.parametrize(
    "damage",
    [
        "sum_sq_diff = sum_sq_diff + 1e-6 WHERE item_key = 1 AND other_key = 2",
        "co_raters = co_raters + iif(other_key = 2, 1, -1) WHERE item_key = 1 AND other_key < 4",
    ],
)
def test_check_finds_a_small_difference_and_two_that_cancel(example, client, damage):
    client.execute(f"UPDATE pairs SET {damage}")
    assert "differ from `item_pairs`" in example.check()[0]


def test_the_work_of_a_lifted_list_grows_only_with_the_catalogue():
    def work(items):
        log = [{"user": n % 2, "item": n // 2, "time": 1.7e9 + n} for n in range(2 * items)]
        with database_of(log) as (recommender, client):
            recommender.use("affinity")
            recommender.log_event("new", 1, time=1.7e9)
            return steps(client, "SELECT * FROM recommendations WHERE user_id = 'new'")

    assert work(800) < 2.3 * work(400)
