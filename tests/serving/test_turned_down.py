"""What a user has turned down, or has seen, stays out of their lists."""

import sqlite3
from contextlib import closing

import pytest

from recsql import Recommender
from tests.checks import view_scores

BASKETS = [(user, item) for user in ("a", "b", "c") for item in ("tea", "jam", "oat")]


@pytest.fixture
def shop(empty):
    empty.import_ratings([*BASKETS, ("me", "tea")])
    return empty


def every_list(shop, path, client):
    """The items for "me", by each way to a list."""
    shop.publish(f"sqlite:///{path}.site")
    with (
        Recommender(path, in_memory=True) as loaded,
        closing(sqlite3.connect(f"{path}.site")) as site,
    ):
        published = site.execute("SELECT item_id FROM recsql_recommendations WHERE user_id = 'me'")
        return [
            {row.item_id for row in shop.recommend("me", fallback="popular")},
            {row.item_id for row in loaded.recommend("me")},
            {row.item_id for row in shop.recommend_all() if row.user_id == "me"},
            {item for (item,) in published},
            set(view_scores(client, "me")),
        ]


@pytest.mark.parametrize("model", ["affinity", "popular"])
@pytest.mark.parametrize("kinds", ["dislike", "view dislike", "purchase return", "seen"])
def test_it_is_in_no_list_until_the_events_are_gone(shop, path, client, model, kinds):
    shop.use(model if model == "affinity" else shop.train(model).name)
    for kind in kinds.split():
        shop.log_event("me", "jam", kind=kind)
    assert every_list(shop, path, client) == [{"oat"}] * 5
    assert shop.audience("jam") == []
    client.execute("DELETE FROM events WHERE kind IS NOT NULL")
    assert every_list(shop, path, client) == [{"jam", "oat"}] * 5


def test_a_first_import_and_a_user_with_no_rating_are_covered(empty):
    rows = [{"user": user, "item": item, "kind": "view"} for user, item in BASKETS]
    empty.import_ratings([*rows, {"user": "me", "item": "jam", "kind": "thumbs_down"}])
    assert [row.item_id for row in empty.recommend("me", fallback="popular")] == ["oat", "tea"]


def test_a_list_with_repeats_keeps_what_was_partly_returned_or_bought_again(shop):
    shop.train("popular", repeats=True)
    history = {"tea": "purchase return", "jam": "purchase dislike", "oat": "dislike purchase"}
    for item, kinds in history.items():
        for time, kind in enumerate(kinds.split()):
            shop.log_event("me", item, kind=kind, amount=12 if kind == "purchase" else 1, time=time)
    assert {row.item_id for row in shop.recommend("me", model="popular")} == {"tea", "oat"}


def test_seen_teaches_nothing(shop):
    before = [*shop.export()], shop.sql("SELECT * FROM trending_items")
    shop.start_experiment("distance", "affinity", users=10)
    shop.log_exposure("me")
    shop.write_events(
        [{"user_id": "me", "item_id": item, "kind": "Seen"} for item in ("tea", "jam")]
    )
    assert ([*shop.export()], shop.sql("SELECT * FROM trending_items")) == before
    assert sum(arm.converted for arm in shop.experiment_report().arms) == 0
