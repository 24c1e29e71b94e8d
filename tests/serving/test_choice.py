"""Which model serves lists, and which predicts."""

import pytest

from recsql import InputError
from tests import oracle
from tests.datasets import DATASETS

LARGE = oracle.random_ratings(60, 40, 8)


def serving(recommender, client):
    """The one model that the view, a request, all lists and the status name."""
    in_view = {
        name for (name,) in client.execute("SELECT model FROM recommendations WHERE user_id = 1")
    }
    named = {row.model for row in (*recommender.recommend(1), *recommender.recommend_all(1))}
    (name,) = in_view | named | {recommender.status().model}
    assert in_view and [model.name for model in recommender.models() if model.default] == [name]
    return name


@pytest.mark.parametrize("one_more", ["'new', 1", "1, 'new'"])
def test_distance_serves_up_to_50_users_and_200_items_whoever_writes(empty, client, one_more):
    rows = [(str(item % 50), str(item), 3) for item in range(200)] + [("2", "1", 4)]
    assert empty.import_ratings(rows).model == serving(empty, client) == "distance"
    client.execute(f"INSERT INTO ratings VALUES ({one_more}, 4, NULL)")
    assert serving(empty, client) == "affinity"
    client.execute("DELETE FROM ratings WHERE 'new' IN (user_id, item_id)")
    assert serving(empty, client) == "distance"


def test_a_choice_stands_until_auto_or_a_drop(example, client):
    example.use("distance")
    summary = example.import_ratings(LARGE)
    assert (summary.model, summary.automatic, serving(example, client)) == (
        "distance",
        False,
        "distance",
    )
    example.use("auto")
    example.train("ease")
    assert (serving(example, client), example.status().automatic) == ("affinity", True)
    example.use("ease")
    example.drop("ease")
    assert serving(example, client) == "affinity"
    with pytest.raises(InputError, match="built in"):
        example.train("ease", name="auto")


def test_import_and_status_say_which_serves_and_how_to_get_the_other(run, example):
    assert (
        "distance, chosen automatically. `recsql use affinity`"
        in run("import", oracle.EXAMPLE).stderr
    )
    example.import_ratings(LARGE)
    assert "affinity (of 3), chosen automatically. `recsql use distance`" in run("status").stdout
    run("use", "distance")
    assert "`recsql use auto`" in run("status").stdout
    assert run("use", "auto").stdout == "The default model is affinity.\n"


def test_past_max_pairs_affinity_still_serves_and_nothing_is_trained(empty, client):
    assert empty.import_ratings(LARGE, max_pairs=10).model == "affinity"
    assert len(empty.models()) == 3
    empty.train("ease")
    assert serving(empty, client) == "affinity"


def test_with_no_pairs_wanted_the_first_ranking_model_serves(empty, client):
    empty.import_ratings(LARGE, max_pairs=0)
    assert len(empty.models()) == 3
    for algorithm, served in ("bias", "affinity"), ("als", "als"), ("ease", "als"), ("als", "als"):
        empty.train(algorithm)
        assert serving(empty, client) == served


def test_predict_gives_a_rating_whatever_serves(empty):
    empty.import_ratings(LARGE)
    for name in ("ease", "als", "mf"):
        empty.train(name)
    by = {name: empty.predict(1, 2, model=name) for name in ("affinity", "ease", "mf")}
    assert len(set(by.values())) == 3
    for chosen, predictor in (
        ("ease", "affinity"),
        ("mf", "mf"),
        ("als", "mf"),
        ("auto", "affinity"),
    ):
        empty.use(chosen)
        assert (empty.predict(1, 2), empty.status().predictor) == (by[predictor], predictor)
    empty.start_experiment("ease", "mf", users=100, seed=1)
    arms = {user: empty.log_exposure(user) for user in range(1, 9)}
    assert set(arms.values()) == {"ease", "mf"}
    for user, arm in arms.items():
        assert empty.predict(user, 2) == empty.predict(
            user, 2, model=arm.replace("ease", "affinity")
        )


@pytest.mark.parametrize("goals", [("ranking", "rating"), ("rating", "ranking")])
def test_tuning_for_one_goal_leaves_the_other_alone(empty, goals):
    empty.import_ratings(DATASETS["stars"])
    answers = {"ranking": lambda: empty.recommend(1), "rating": lambda: empty.predict(1, 2)}
    for goal, other in zip(goals, reversed(goals), strict=True):
        before = answers[other]()
        empty.tune(goal, trials=1, use=True)
        assert answers[other]() == before
    assert (empty.status().model, empty.status().predictor) == ("tuned", "tuned-rating")
