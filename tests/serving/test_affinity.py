import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recsql.serving import predictions
from tests import oracle
from tests.checks import (
    TABLES,
    assert_same_list,
    database_of,
    on_every_table,
    steps,
    stored_pairs,
    stored_ratings,
    view_scores,
)
from tests.datasets import tastes

writes = st.lists(
    st.tuples(
        st.sampled_from(["1", "2", "a", "new"]),
        st.sampled_from(["1", "2", "10", "a", "new"]),
        st.sampled_from([None, None, 0, 0.1, 2.5, 3.7, 1e9]),  # None deletes
    ),
    max_size=12,
)


def assert_equals_oracle(recommender, client, users):
    rows, everyone = stored_ratings(client), [*recommender.recommend_all(999)]
    for user in users:
        timed = "SELECT item_id, rated_at FROM ratings WHERE user_id = ? AND rated_at NOT NULL"
        times = dict(client.execute(timed, (user,)))
        expected = oracle.affinity_top(rows, user, times, stored_pairs(client))
        assert_same_list(recommender.recommend(user, 999), expected)
        assert_same_list([row for row in everyone if row.user_id == user], expected)
        assert view_scores(client, user) == pytest.approx({i: score for i, score, _ in expected})
        for item, score, _ in expected[:1]:
            terms = recommender.explain(user, item)
            assert sum(term.contribution for term in terms) == pytest.approx(score)


def test_a_score_by_hand(empty):
    empty.import_ratings(
        [("a", "x", 5), ("a", "y", 3), ("b", "x", 1), ("b", "z", 3), ("me", "x", 3)]
    )
    # The variance is 8/5. Of x's three raters one rated y, its only one, two stars apart.
    weight = 1 / 3 * 1 / (1 + 0) * 1 / (1 + 4 / 1.6) * 1 / 11
    assert_same_list(empty.recommend("me", model="affinity"), [("y", weight, 1), ("z", weight, 1)])


@settings(max_examples=25)
@given(oracle.rating_sets, writes, st.sampled_from([*TABLES.values()]))
def test_sql_arrays_and_the_oracle_agree_after_any_writes(first, later, limits):
    with database_of([*first, ("stays", "1", 3.7)], **limits) as (recommender, client):
        recommender.use("affinity")
        for user, item, rating in later:
            if rating is None:
                client.execute(
                    "DELETE FROM ratings WHERE user_id = ? AND item_id = ?", (user, item)
                )
            else:
                client.execute("REPLACE INTO ratings VALUES (?, ?, ?, NULL)", (user, item, rating))
        rows = stored_ratings(client)
        users = [*oracle.by_user(rows)][:3]
        assert_equals_oracle(recommender, client, users)
        pairs = [(user, item) for user in users for item in {"1", rows[0][1]}]
        kept = stored_pairs(client)
        ratings = [oracle.affinity_rating(rows, *pair, kept) for pair in pairs]
        expected = pytest.approx(ratings, abs=1e-6)
        assert [row.score for row in recommender.predict_pairs(pairs)] == expected
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(predictions, "MANY_PAIRS", 1)
            assert [row.score for row in recommender.predict_pairs(pairs)] == expected


def test_ratings_that_become_all_equal_are_likes(empty, client):
    empty.import_ratings(tastes(lambda liking: round(7 * liking, 1), users=60))
    client.execute("UPDATE ratings SET rating = 3.7")
    assert_equals_oracle(empty, client, ["1"])


def test_only_the_fifty_highest_ratings_count_the_latest_first(empty, client):
    rng = random.Random(0)
    times = [None, *range(1700000000, 1700000004)]
    heavy = [("heavy", str(item), rng.choice([4, 5]), rng.choice(times)) for item in range(1, 131)]
    empty.import_ratings(heavy + [(*row, None) for row in oracle.random_ratings(60, 150, 10)])
    assert_equals_oracle(empty, client, ["heavy"])
    before = view_scores(client, "heavy")
    client.execute(
        "UPDATE ratings SET rated_at = 1.8e9 WHERE rated_at IS NULL AND user_id = 'heavy'"
    )
    assert view_scores(client, "heavy") != before
    assert_equals_oracle(empty, client, ["heavy"])


def test_one_co_rater_is_no_evidence_for_an_item_with_very_many(empty, client):
    crowd = [(f"u{user}", "hit", 4) for user in range(700)]
    crowd += [
        (f"u{user}", f"i{user % 500 + step}", 1 + user % 5)
        for user in range(700)
        for step in (0, 1000)
    ]
    empty.import_ratings([*crowd, ("me", "hit", 5)])
    assert {row.support for row in empty.recommend("me", 999)} == {2}
    assert {row.co_raters for row in empty.similar("hit", 999)} == {2}
    assert_equals_oracle(empty, client, ["me", "u300"])


@on_every_table
def test_neighbors_have_the_weights_that_lists_use(empty, client, limits):
    rows = oracle.random_ratings(60, 20, 6)
    empty.import_ratings(rows, **limits)
    weights = oracle.affinities(rows)
    expected = {i: weights[j, i][0] for j, i in stored_pairs(client) if j == "3"}
    assert {row.other_id: row.similarity for row in empty.similar(3, 99)} == pytest.approx(expected)
    visited = empty.recommend(ratings={3: 5}, n=99)
    assert {row.item_id: row.score for row in visited} == pytest.approx(expected)


def test_six_times_the_ratings_take_little_more_work(empty, client):
    rows = oracle.random_ratings(60, 600, 50)
    empty.import_ratings(rows + [("heavy", str(item), item % 5) for item in range(1, 301)])
    one_user = "SELECT * FROM recommendations WHERE user_id = ?"
    assert steps(client, one_user, ["heavy"]) < 1.6 * steps(client, one_user, ["1"])


def test_it_is_evaluated_for_lists_and_for_ratings(empty):
    empty.import_ratings(
        tastes(lambda liking: 1 + round(4 * liking), users=120, items=40, density=0.4)
    )
    affinity, popular, bias = empty.evaluate("affinity", holdout=0.2)
    assert affinity.ndcg > 1.2 * popular.ndcg and affinity.rmse < 0.9 * bias.rmse
