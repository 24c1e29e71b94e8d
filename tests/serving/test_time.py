"""Trends, recency, next items and buying again, served from the file as the log grows."""

import pytest

from recsql import Recommender, algorithms
from recsql.core.scoring import Scorer
from tests.checks import assert_same_list, entries, view_scores
from tests.datasets import DAY, START, from_log, orders

TIMELY = [
    "next-item",
    "next-item:depth=3,trend=0.5",
    "buy-again",
    "ease:half_life=20,trend=0.75",
    "ease:repeats=true",
    "als:half_life=20,trend=0.5",
    "bpr:half_life=20,trend=0.5,epochs=5",
    "user-knn:half_life=20,trend=0.5",
    "trending:half_life=3,repeats=true",
    "blend:models=next-item+buy-again+affinity,weights=1+1+1",
]
INSERT = "INSERT INTO events (user_id, item_id, amount, acted_at) VALUES (?, ?, ?, ?)"


@pytest.fixture
def shop(empty, client):
    empty.import_ratings(
        [
            {
                "user": None if user < 0 else int(user),
                "item": int(item),
                "quantity": int(worth),
                "time": None if day is None else START + DAY * int(day),
            }
            for user, item, worth, day in orders()
        ]
    )
    return empty


def serve(shop, spec):
    shop.use(spec if spec in ("affinity", "trending") else shop.train(spec, name="timely").name)


@pytest.mark.parametrize("spec", [*TIMELY, "affinity", "trending"])
def test_the_view_gives_the_scores_of_the_model_before_it_was_stored(shop, client, spec):
    serve(shop, spec)
    data = from_log(orders())
    scorer = Scorer(algorithms.train(algorithms.build(spec), data), data)
    for user in (0, 7, 18):
        unstored = scorer.lists([user], 99)
        expected = dict(zip(map(str, unstored.items), unstored.scores, strict=True))
        for (item,) in client.execute("SELECT item_id FROM turned_down WHERE user_id = ?", (user,)):
            expected.pop(item, None)
        assert expected and view_scores(client, user) == pytest.approx(expected)


@pytest.mark.parametrize("spec", [*TIMELY, "affinity", "trending"])
def test_later_events_count_alike_on_every_path_and_are_explained(shop, client, path, spec):
    serve(shop, spec)
    shop.recommend(0)
    later = [("0", "3"), ("0", "3"), ("0", "new"), ("late", "4"), ("late", "7"), (None, "9")]
    for hour, (user, item) in enumerate(later):
        client.execute(INSERT, (user, item, 1, START + 100 * DAY + 3600 * hour))
    everyone = [*shop.recommend_all(99)]
    for user in ("0", "5", "late"):
        rows = shop.recommend(user, 99)
        assert_same_list(rows, entries(row for row in everyone if row.user_id == user))
        with Recommender(path, in_memory=True) as loaded:
            assert_same_list(loaded.recommend(user, 99), entries(rows))
        assert view_scores(client, user) == pytest.approx({r.item_id: r.score for r in rows})
        for row in rows[:3]:
            terms = shop.explain(user, row.item_id)
            assert sum(term.contribution for term in terms) == pytest.approx(row.score, abs=1e-9)


def test_one_more_click_changes_the_next_item(empty, client):
    ring = [
        (user, (user + step) % 12, START + 60 * step) for user in range(120) for step in range(4)
    ]
    empty.import_ratings([dict(zip(("user", "item", "time"), row, strict=True)) for row in ring])
    empty.use(empty.train("next-item").name)
    for minute, (clicked, follows) in enumerate([("2", "3"), ("3", "4"), ("8", "9")]):
        client.execute(INSERT, ("new", clicked, 1, START + 60 * minute))
        scores = view_scores(client, "new")
        assert max(scores, key=scores.get) == follows == empty.similar(clicked)[0].other_id


def test_trending_halves_each_week_counts_guests_and_is_always_current(empty, client):
    weeks_ago = [("a", "old", 2), ("b", "old", 2), ("c", "old", 1), ("a", "hot", 0)]
    empty.import_ratings(
        [{"user": u, "item": i, "time": START - 7 * DAY * age} for u, i, age in weeks_ago]
    )
    client.execute(INSERT, (None, "hot", 500, START - 3 * DAY))
    query = "SELECT item_id, score FROM trending_items"
    assert client.execute(query).fetchall() == [("hot", 25 / 14), ("old", 1.0)]
    assert [row.item_id for row in empty.recommend("nobody", fallback="trending")] == ["hot", "old"]
    assert [row.item_id for row in empty.recommend("nobody", fallback="popular")] == ["old", "hot"]


def test_buy_again_lists_what_the_user_keeps_buying(shop):
    serve(shop, "buy-again")
    for day in range(20):
        shop.log_event(0, 5, time=START + DAY * (80 + day))
    assert shop.recommend(0)[0].item_id == "5"
    assert "own items" in str(shop.explain(0, 5))
