import pytest

from recsql import Recommender
from recsql.rows import Refreshed
from tests.oracle import EXAMPLE, FILMS, ROOT

ORDERS = ROOT / "examples" / "orders.csv"


def stale(recommender):
    return [model.name for model in recommender.models() if model.stale]


def test_a_stale_model_is_trained_as_it_was_and_a_current_one_left(example):
    spec = example.train("mf", name="old", factors=3, seed=5).spec
    example.use("old")
    example.rate(7, 1, 1)
    fresh = example.train(spec, name="fresh", seed=5)
    assert example.refresh() == [Refreshed("old", "trained")]
    assert example.models()[-1] == fresh and stale(example) == []
    by_fresh = example.recommend(7, model="fresh")
    assert example.recommend(7) == [row._replace(model="old") for row in by_fresh]


@pytest.mark.parametrize("source", [EXAMPLE, ORDERS])
def test_importing_the_same_again_leaves_nothing_to_do(empty, client, source):
    for first in (True, False):
        empty.import_ratings(source)
        empty.import_items(FILMS)
        if first:
            empty.train("popular")
    version = client.execute("PRAGMA data_version").fetchone()
    assert empty.refresh() == []
    assert client.execute("PRAGMA data_version").fetchone() == version


@pytest.mark.parametrize(
    "change",
    [
        lambda shop: shop.log_event(None, "TEA"),
        lambda shop: shop.import_ratings([{"user": None, "item": "TEA", "quantity": 1}]),
        lambda shop: shop.write_items([{"item_id": "TEA", "title": "Green tea"}]),
        lambda shop: shop.write_items({"item_id": n, "tags": "x"} for n in range(1001)),
    ],
)
def test_what_changes_no_rating_can_still_make_a_model_stale(empty, change):
    empty.import_ratings(ORDERS)
    empty.train("together")
    change(empty)
    assert empty.models()[-1].changes_since == 0 and stale(empty) == ["together"]


def test_a_failure_leaves_that_model_serving_and_stops_no_other(example, client, run):
    example.use(example.train("content").name)
    example.train("bias")
    client.executescript("DELETE FROM item_tags; UPDATE items SET title = item_id")
    before = example.recommend(7)
    done = run("refresh", code=1)
    assert done.stdout == "Trained bias.\n" and "content was left as it was" in done.stderr
    assert example.recommend(7) == before != [] and stale(example) == ["content"]


def test_the_arms_of_a_running_experiment_are_left_alone(example, run):
    for name in ("bias", "popular"):
        example.train(name)
    example.start_experiment("bias", "distance", users=10)
    example.rate(7, 1, 1)
    assert run("refresh").stdout == "Left bias alone: under test.\nTrained popular.\n"
    example.stop_experiment()
    assert example.refresh() == [Refreshed("bias", "trained")]


@pytest.mark.parametrize("then", [("drop", "bias"), ("train", "bias:damping=9")])
def test_a_model_that_someone_changes_meanwhile_stays_as_they_left_it(example, path, then):
    example.train("bias")
    example.rate(7, 1, 1)
    left = []

    def interfere(label, *_):
        if label.startswith("Saving"):
            getattr(example, then[0])(then[1])
            left.extend(example.models())

    with Recommender(path, progress=interfere) as other:
        assert other.refresh() == [Refreshed("bias", "changed meanwhile")]
    assert example.models() == left
