"""One visitor must not change everyone's lists."""

import numpy as np
import pytest

from recsql.core.affinity import Scale
from recsql.fitting.grades import interest
from tests import oracle
from tests.checks import on_every_table, steps, view_scores
from tests.datasets import as_ratings

CROWD = oracle.random_ratings(400, 260, 3)
CRAWL = [("bot", item, 3) for item in sorted({item for _, item, _ in CROWD})]


def scores(recommender, users=("1", "2", "3")):
    return {(r.user_id, r.item_id): r.score for u in users for r in recommender.recommend(u, 999)}


@on_every_table
def test_a_crawler_adds_nothing_to_affinity_on_any_path(run, empty, client, limits):
    likes = [(user, item, 1) for user, item, _ in CROWD]
    empty.import_ratings(likes, **limits)
    before, neighbors = scores(empty), empty.similar(1)
    empty.import_ratings([("bot", item, 1) for _, item, _ in CRAWL])
    assert "Crawlers bot." in run("status").stdout
    for _ in ("as imported", "after a rebuild"):
        assert scores(empty) == pytest.approx(before)
        expected = {item: score for (user, item), score in before.items() if user == "1"}
        assert view_scores(client, "1") == pytest.approx(expected)
        by_arrays = {r.item_id: r.score for r in empty.recommend_all(999) if r.user_id == "1"}
        assert by_arrays == pytest.approx(expected)
        assert [row[:4] for row in empty.similar(1)] == [pytest.approx(r[:4]) for r in neighbors]
        assert empty.check() == []
        empty.rebuild()


def test_a_trained_model_does_not_learn_from_a_crawler_but_serves_it(empty):
    empty.import_ratings(CROWD)
    empty.use(empty.train("ease").name)
    before = scores(empty)
    empty.import_ratings(CRAWL[:-1])
    empty.refresh()
    assert scores(empty) == pytest.approx(before) and empty.recommend("bot")


@pytest.mark.parametrize(
    ("values", "usual"),
    [
        ([1, 3] * 50 + [1e6], [1, 3]),
        ([1, 3] * 50 + [1e6] * 30, [1, 3]),  # many, but far from all the rest
        ([10] * 100 + [100] * 20 + [5000], [10] * 5 + [100]),
        ([1, 500, 700, -1e30], [1, 500, 700]),
    ],
)
def test_the_mean_and_variance_leave_out_outliers(empty, client, values, usual):
    rows = [(str(place), "x", value) for place, value in enumerate(values)]
    expected = pytest.approx((np.mean(usual), np.var(usual)))
    empty.import_ratings(rows[1:])
    client.executemany("REPLACE INTO ratings VALUES (?, ?, ?, NULL)", [("0", "x", 1e50), rows[0]])
    assert client.execute("SELECT mean, variance FROM scale").fetchone() == expected
    assert Scale.of(np.arange(len(values)), np.array(values, float))[:2] == expected


def test_an_event_on_the_highest_total_costs_what_any_other_does(empty, client):
    rows = [{"user": n % 500, "item": n % 101, "kind": "view"} for n in range(2000)]
    empty.import_ratings(rows + rows[:1] * 9)
    log = "INSERT INTO events (user_id, item_id, kind) VALUES (?, ?, 'skip')"
    client.execute(log.replace("skip", "view"), (1, 1))
    client.execute(log.replace("skip", "view"), (1, 1))
    assert steps(client, log, (0, 0)) < 1.5 * steps(client, log, (1, 1))
    assert empty.status().highest == 9


def test_one_rating_at_a_new_level_leaves_the_grades_alone():
    rows = [(n // 10 + 1, n % 10 + 1, 1 + n % 3) for n in range(3000)]
    usual = np.array([1.0, 2, 3])
    for odd in ([], [(301, 1, 0.2)], [(301, 1, 4)]):
        assert interest(as_ratings(rows + odd), 0)(usual) == pytest.approx([0, 0.5, 1])
