"""What a shop asks of a list. `test_paths.py` holds every path to it equal."""

import json

import pytest

from recsql import InputError
from tests import oracle
from tests.checks import assert_same_list, entries, view_scores
from tests.datasets import DATASETS

PRODUCTS = oracle.ROOT / "tests" / "inputs" / "products.csv"
FOLLOWING = ["mf", "als", "bpr", "ordrec", "blend:models=als+ease,weights=1+1"]


def items(rows):
    return [row.item_id for row in rows]


def test_a_hidden_item_is_in_no_list_but_is_learned_from(run, example, client):
    before = example.recommend(7)
    assert run("hide", "the last orchard", 2).stdout == "2 items hidden.\n"
    assert [row[2:] for row in example.recommend(7, 2)] == [row[2:] for row in before[1:]]
    for query in (
        "SELECT item_id FROM recommendations",
        "SELECT other_id FROM similar_items",
        "SELECT item_id FROM popular_items",
        "SELECT item_id FROM trending_items",
    ):
        assert {item for (item,) in client.execute(query)} - {"4"} == {"1", "3", "5"}
    assert items(example.recommend("nobody", fallback="popular")) == ["4", "5", "1", "3"]
    assert "Passed over 1 unknown: 99" in run("hide", "--undo", 6, 99).stderr
    assert example.recommend(7) == before and example.status().hidden == 1


def test_a_catalogue_says_what_is_available(run, empty, client):
    flags = "--title label --tags department --tags product_type --available in_stock"
    said = run("import-items", PRODUCTS, *flags.split()).stdout
    assert said == "4 titles and 8 tags stored; 1 item hidden.\n"
    empty.import_items([{"item": "JAM", "left": 3}, {"item": "TEA", "left": 0}], available="left")
    assert client.execute("SELECT * FROM hidden_items").fetchall() == [("TEA",)]


def test_unknown_ids_are_passed_over_and_counted(run, example):
    result = run("recommend", 7, "--exclude", "6,98,99", "--only", "1,3,6,97", "--with", "gone")
    assert [line[0] for line in result.stdout.splitlines()[1:3]] == ["3", "1"]
    for told in (
        "2 unknown items in --exclude",
        "1 unknown item in --only",
        "1 unknown item in --with",
    ):
        assert told in result.stderr
    with pytest.warns(UserWarning, match="1 unknown item in cart="):
        assert example.recommend(cart="gone", fallback="popular")[0].model == "popular"


@pytest.mark.parametrize("spec", ["distance", "item-knn", "user-knn", *FOLLOWING])
def test_in_a_ranking_a_cart_counts_as_the_users_latest_top_ratings(empty, spec):
    empty.import_ratings(DATASETS["stars"])
    empty.use(spec if spec == "distance" else empty.train(spec).name)
    before = empty.recommend(1)
    cart = items(before[:2])
    with_cart = empty.recommend(1, cart=cart, job="ranking")
    assert empty.recommend(1) == before
    for item in cart:
        empty.rate(1, item, 5)
    assert_same_list(with_cart, entries(empty.recommend(1)))


def test_pages_have_no_gaps_or_repeats_into_the_fallback(example):
    example.import_ratings([(f"u{n}", f"lone{n}", 3) for n in range(4)])
    pages = [example.recommend(7, 2, offset=start, fallback="popular") for start in range(0, 10, 2)]
    assert sum(pages, []) == example.recommend(7, 10, fallback="popular")
    assert [len(page) for page in pages] == [2, 2, 2, 1, 0]
    with pytest.raises(InputError, match="offset= cannot be -1"):
        example.recommend(7, offset=-1)


def test_variety_looks_as_far_down_as_it_must(empty):
    empty.import_ratings([(user, item, 2) for user in range(40) for item in range(user + 1)])
    empty.import_items(
        [{"item": item, "tags": "Big" if item < 38 else "small"} for item in range(40)]
    )
    asked = {"n": 2, "model": empty.train("popular").name, "max_per_tag": 1}
    assert items(empty.recommend(0, **asked)) == ["1", "38"]
    assert items(row for row in empty.recommend_all(**asked) if row.user_id == "0") == ["1", "38"]


def test_why_names_the_own_item_that_contributes_most(run, example):
    assert (
        "6 3.183 The Last Orchard (2016) (because of Paper Boats (1998))"
        in run("recommend", 7, "--why").stdout
    )
    rows = json.loads(run("recommend", "--all", "--why", "--format", "json").stdout)
    assert (rows[-3]["item_id"], rows[-3]["because"]) == ("6", "2")


def test_a_factor_model_explains_itself_by_the_users_items(empty):
    empty.import_ratings(DATASETS["stars"])
    empty.use(empty.train("als").name)
    empty.import_ratings([("late", 1, 5), ("late", 3, 4)])
    best = empty.recommend("late", why=True)[0]
    terms = empty.explain("late", best.item_id)
    assert {term.source_id for term in terms} == {"1", "3"} and terms[0].source_id == best.because
    assert sum(term.contribution for term in terms) == pytest.approx(best.score)


@pytest.fixture
def fresh(example):
    new = [
        ("p2", "Paper Boats Return", "Comedy|Drama"),
        ("s2", "Salt Again", "Romance"),
        ("x", "Unlike", "Odd"),
    ]
    example.import_items([dict(zip(("item", "title", "tags"), row, strict=True)) for row in new])
    return example


@pytest.mark.parametrize("spec", ["distance", "affinity", "bias", "als"])
def test_an_unrated_item_has_neighbors_under_any_model(fresh, spec):
    fresh.use(spec if spec in ("distance", "affinity") else fresh.train(spec).name)
    first = fresh.similar("p2")[0]
    assert (first.other_id, first.co_raters, first.model) == ("2", 0, "content")
    fresh.hide(2)
    assert fresh.similar("p2")[0].other_id != "2"


def test_new_items_that_suit_the_user_get_the_last_places(run, fresh, client):
    assert items(fresh.recommend(7, 3, new=1)) == ["6", "3", "p2"]
    assert items(fresh.recommend(ratings={6: 5}, n=1, new=1)) == ["s2"]
    assert run("recommend", 7, "-n", 2, "--new", 1).stdout.endswith("Paper Boats Return (new)\n\n")
    client.execute("INSERT INTO item_tags VALUES ('x', 'Thriller'), ('x', 'Comedy')")
    fresh.write_ratings({"user_id": user, "item_id": "p2", "rating": 3} for user in range(1, 5))
    assert fresh.recommend(7, 3, new=1)[2].item_id == "x"


@pytest.mark.parametrize("spec", ["distance", "item-knn", "als"])
def test_an_audience_is_those_whose_lists_score_the_item_highest(run, empty, spec):
    empty.import_ratings(DATASETS["stars"])
    empty.use(spec if spec == "distance" else empty.train(spec).name)
    listed = [row for row in empty.recommend_all(99) if row.item_id == "3"]
    expected = sorted(listed, key=lambda row: -row.score)[:4]
    rows = json.loads(run("audience", 3, "-n", 4, "--format", "json").stdout)
    assert [[*row] for row in rows] == [["item_id", "rank", "user_id", "score", "model"]] * 4
    assert [(row["user_id"], row["score"]) for row in rows] == [
        (row.user_id, pytest.approx(row.score)) for row in expected
    ]


@pytest.mark.parametrize("spec", FOLLOWING)
def test_a_trained_users_scores_follow_their_ratings_and_come_back(empty, client, spec):
    empty.import_ratings(DATASETS["stars"])
    empty.use(empty.train(spec).name)
    before = view_scores(client, 1)
    loved, *others = sorted(before)
    client.execute("INSERT INTO ratings VALUES (1, ?, 5, NULL)", (loved,))
    after = view_scores(client, 1)
    assert all(abs(after[item] - before[item]) > 1e-9 for item in others)
    client.execute("DELETE FROM ratings WHERE user_id = 1 AND item_id = ?", (loved,))
    assert view_scores(client, 1) == pytest.approx(before, abs=1e-12)
