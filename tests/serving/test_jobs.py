"""Each job has its own model, and its own idea of what may be listed."""

import pytest

from recsql import InputError, Recommender

DAY = 86_400
# Everyone has taken a bag at some time, but tea only ever shares a basket with a cup.
BASKETS = [
    *((user, ["tea", "cup"]) for user in ("a", "a", "a", "b", "c")),
    *((user, ["pen", "ink"]) for user in ("a", "b", "c", "d", "e")),
    *((user, ["bag"]) for user in ("a", "b", "c", "d", "e", "f")),
    ("f", ["pen", "pad"]),
    (None, ["tea", "cup", "jam"]),
]
VISITS = [
    ["shoe", "sock", "shoe", "lace"],
    ["shoe", "sock", "lace"],
    ["hat", "shoe", "sock", "shoe"],
]


@pytest.fixture(params=[False, True], ids=["in sql", "in memory"])
def empty_shop(path, request):
    with Recommender(path, in_memory=request.param) as shop:
        yield shop


@pytest.fixture
def shop(empty_shop):
    empty_shop.write_events(
        {"user_id": user, "item_id": item, "acted_at": day * DAY, "basket_id": day}
        for day, (user, items) in enumerate(BASKETS, 1000)
        for item in items
    )
    return empty_shop


@pytest.fixture
def site(empty_shop):
    empty_shop.write_events(
        {"user_id": user, "item_id": item, "acted_at": (1000 + user) * DAY + 60 * step}
        for user, items in enumerate(VISITS * 4)
        for step, item in enumerate(items)
    )
    empty_shop.use(empty_shop.train("next-item").name, "next")
    return empty_shop


def ids(rows):
    return [row.item_id for row in rows]


def jobs(shop):
    return {job: model.name for model in shop.models() for job in (model.jobs or "").split()}


def test_a_model_is_chosen_for_one_job_and_sql_follows(shop):
    shop.use(shop.train("popular").name)
    shop.use(shop.train("together").name, "cart")
    assert jobs(shop) == {
        "ranking": "popular",
        "cart": "together",
        "next": "together",
        "rating": "distance",
    }
    assert (shop.status().model, shop.status().cart_model) == ("popular", "together")
    assert {row.model for row in shop.recommend("f")} == {"popular"}
    assert shop.sql("SELECT DISTINCT model FROM recommendations").rows == [("popular",)]
    assert shop.sql("SELECT DISTINCT model FROM similar_items").rows == [("together",)]
    assert shop.recommend(cart="tea")[0][2:6:3] == ("cup", "together")
    shop.use("auto")
    assert set(jobs(shop).values()) == {"distance"}


def test_dropping_a_model_frees_its_job(shop):
    shop.use(shop.train("together").name, "cart")
    shop.drop("together")
    assert jobs(shop)["cart"] == "distance"


@pytest.mark.parametrize(
    ("algorithm", "name", "for_carts"),
    [("ease", "mine", "mine"), ("ease", "tuned", "distance"), ("user-knn", "mine", "distance")],
)
def test_carts_stay_with_a_model_that_is_about_the_cart(shop, algorithm, name, for_carts):
    shop.use(shop.train(algorithm, name=name).name)
    assert (jobs(shop)["ranking"], jobs(shop)["cart"]) == (name, for_carts)


@pytest.mark.parametrize(
    ("algorithm", "job"), [("ease", "rating"), ("user-knn", "cart"), ("ease", "x")]
)
def test_a_model_is_refused_a_job_that_it_cannot_do(shop, algorithm, job):
    before = jobs(shop)
    with pytest.raises(InputError, match=r"[Cc]hoose"):
        shop.use(shop.train(algorithm).name, job)
    assert jobs(shop) == before


def test_with_a_user_the_cart_leads_and_their_own_list_fills(shop):
    shop.use(shop.train("popular").name)
    shop.use(shop.train("together").name, "cart")
    alone, found = shop.recommend(cart="tea"), shop.recommend("d", cart="tea")
    assert ids(alone)[:2] == ["cup", "jam"]
    assert [(row.item_id, row.score) for row in found[:2]] == [row[2:4] for row in alone[:2]]
    assert [(row.item_id, row.model, row.fallback) for row in found[2:]] == [
        ("pad", "popular", True)
    ]
    assert {row.model for row in shop.recommend("d", cart="tea", job="ranking")} == {"popular"}


def test_together_gives_shared_baskets_as_its_evidence(shop):
    shop.use(shop.train("together").name, "cart")
    assert [(row.other_id, row.co_raters) for row in shop.similar("tea", 2)] == [
        ("cup", 6),
        ("jam", 1),
    ]
    by_users = {row.other_id: row.co_raters for row in shop.similar("tea", model="affinity")}
    assert by_users["cup"] == 3


def test_a_visit_may_go_back_and_is_the_same_from_the_log(site):
    given = site.recommend(cart=["shoe", "sock"])
    assert "shoe" in ids(given) and {row.model for row in given} == {"next-item"}
    assert "shoe" not in ids(site.recommend(cart=["shoe", "sock"], job="cart"))
    for item, at in ("hat", 0), ("sock", DAY), ("shoe", DAY + 60), ("sock", DAY + 120):
        site.log_event("late", item, time=2000 * DAY + at)
    logged = site.recommend("late", job="next")
    assert [row[1:] for row in logged] == [pytest.approx(row[1:]) for row in given]


@pytest.mark.parametrize("model", [None, "buy-again", "ease"])
def test_again_lists_only_what_was_bought_and_kept(shop, model):
    if model:
        shop.use(shop.train(model).name, "again")
    shop.log_event("a", "pad", kind="view")
    shop.log_event("a", "ink", amount=-1)
    found = shop.recommend("a", job="again", fallback="popular")
    assert sorted(ids(found)) == ["bag", "cup", "pen", "tea"]
    assert "tea" not in ids(shop.recommend("a", job="again", cart="tea"))
    everyone = [row for row in shop.recommend_all(job="again") if row.user_id == "a"]
    assert everyone == [pytest.approx(row) for row in found]
    if model is None:
        assert [row[2:4] for row in found] == [("cup", 3), ("tea", 3), ("bag", 1), ("pen", 1)]


@pytest.mark.parametrize("asked", [{"user": "a", "job": "cart"}, {"cart": "tea", "job": "again"}])
def test_a_job_says_what_it_lacks(shop, asked):
    with pytest.raises(InputError, match="Give"):
        shop.recommend(**asked)


@pytest.mark.parametrize(
    ("weights", "reason", "because"), [("1+0.01", "history", "pen"), ("0.01+1", "trending", None)]
)
def test_an_item_is_named_only_if_it_put_the_other_there(shop, weights, reason, because):
    shop.train(f"blend:models=together+trending,weights={weights}", name="mixed")
    (row,) = shop.recommend("f", model="mixed", only="ink", why=True)
    assert (row.reason, row.because) == (reason, because)
    (filler,) = shop.recommend("nobody", 1, fallback="popular", why=True)
    assert (filler.reason, filler.because) == ("popular", None)


@pytest.mark.parametrize(("own", "because"), [(10, "0"), (11, None)])
def test_no_item_is_named_when_many_share_the_credit(empty_shop, own, because):
    others = [(user, item, 1) for user in "xyz" for item in (*range(own), "wanted")]
    empty_shop.import_ratings([*others, *(("me", item, 1) for item in range(own))])
    (row,) = empty_shop.recommend("me", model="affinity", why=True)
    assert (row.reason, row.because) == ("history", because)
