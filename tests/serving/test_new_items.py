"""An item's description stands in for its ratings, and fades out as they come."""

import sqlite3
import time
from contextlib import closing

import pytest

from tests.datasets import DAY

TEAS = [f"tea{n}" for n in range(10)]
MUGS = [f"mug{n}" for n in range(10)]


@pytest.fixture
def shop(empty):
    """Half of 60 users have every tea but one, and half every mug. Nobody has the new tea."""
    empty.import_ratings(
        (f"u{user}", item, 1)
        for user in range(60)
        for item in (MUGS if user < 30 else TEAS)
        if (user, item) != (59, "tea0")
    )
    empty.write_items({"item_id": id_, "tags": id_[:3]} for id_ in (*TEAS, *MUGS))
    empty.write_items([{"item_id": "new", "tags": ["tea", "just in"]}])
    return empty


def rate_new(shop, raters, **columns):
    """By people who have mugs, so that the model and the description disagree."""
    rows = ({"user_id": f"u{n}", "item_id": "new", "rating": 1, **columns} for n in range(raters))
    shop.write_ratings(rows)


def published_neighbors(shop, tmp_path, n=10):
    shop.publish(f"sqlite:///{tmp_path}/shop.db", n)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as target:
        found = {}
        for item, other in target.execute(
            "SELECT item_id, other_id FROM recsql_similar ORDER BY rank"
        ):
            found.setdefault(item, []).append(other)
        return found


@pytest.mark.parametrize(
    ("raters", "kinds"),
    [
        (0, "tttttttttt"),
        (1, "tttttttttt"),
        (5, "ttmtttmttt"),
        (10, "tmtmtmtmtm"),
        (18, "mmmmtmmmmm"),
        (20, "mmmmmmmmmm"),
    ],
)
def test_neighbors_pass_from_the_description_to_the_model(shop, tmp_path, raters, kinds):
    rate_new(shop, raters)
    found = shop.similar("new")
    assert "".join(row.other_id[0] for row in found) == kinds
    assert [row.rank for row in found] == [*range(1, 11)] and shop.similar("new", 3) == found[:3]
    evidence = {"t": ("content", 0), "m": ("affinity", raters)}
    assert [(row.model, row.co_raters) for row in found] == [evidence[kind] for kind in kinds]
    assert published_neighbors(shop, tmp_path)["new"] == [row.other_id for row in found]


def test_among_equal_descriptions_the_most_rated_come_first_with_their_evidence(shop):
    shop.rate("u59", "new", 1)
    found = [(row.other_id, row.co_raters) for row in shop.similar("new")]
    assert found == [*((tea, 1) for tea in TEAS[1:]), ("tea0", 0)]


@pytest.mark.parametrize("described", [True, False])
def test_every_rated_item_has_neighbors_though_the_model_leaves_it_out(
    shop, client, tmp_path, described
):
    if not described:
        client.execute("DELETE FROM item_tags")
    shop.use(shop.train("ease", max_items=10).name)
    found = published_neighbors(shop, tmp_path, 9)
    assert all({other[:3] for other in found[item]} == {item[:3]} for item in (*TEAS, *MUGS))
    rows = shop.similar("tea0", 9)
    assert {row.model for row in rows} == {"content" if described else "affinity"}
    assert found["tea0"] == [row.other_id for row in rows]


def test_a_new_place_outlasts_the_first_ratings_and_its_score_fades(shop):
    def new_scores():
        return [row.score for row in shop.recommend("u59", new=1) if row.model == "new"]

    (whole,) = new_scores()
    for raters in (1, 10, 19):
        rate_new(shop, raters)
        assert new_scores() == [pytest.approx(whole * (1 - raters / 20))]
    rate_new(shop, 20)
    assert new_scores() == []


def test_an_old_item_that_few_have_rated_is_not_new(shop):
    rate_new(shop, 1, rated_at=time.time() - 31 * DAY)
    assert "new" not in {row.model for row in shop.recommend("u59", new=1)}


@pytest.mark.parametrize("fallback", ["popular", "trending"])
def test_a_fallback_fills_a_tag_that_only_new_items_have(shop, fallback):
    shop.write_items([{"item_id": "a bowl", "tags": "just in"}])
    asked = {"tags": "just in", "fallback": fallback}
    for user, expected in ("u59", ["new", "a bowl"]), ("stranger", ["a bowl", "new"]):
        rows = shop.recommend(user, **asked)
        assert [(row.item_id, row.model, row.fallback) for row in rows] == [
            (item, "new", True) for item in expected
        ]
    assert len([*shop.recommend_all(**asked)]) == 2 * 60
    assert shop.recommend("u59", tags="just in") == []
