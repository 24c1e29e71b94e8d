import json
import shlex
from dataclasses import replace

import pytest

from recsql import RecsqlError
from tests.checks import view_scores
from tests.datasets import DATASETS, DAY, START, orders


def names(recommender):
    return {model.name: model.default for model in recommender.models()}


def test_train_use_and_drop(example, client):
    example.train("bias", name="plain", damping=0)
    example.use("plain")
    assert names(example) == {
        "distance": False,
        "affinity": False,
        "trending": False,
        "plain": True,
    }
    assert client.execute("SELECT DISTINCT model FROM recommendations").fetchall() == [("plain",)]
    example.drop("plain")
    assert names(example) == {"distance": True, "affinity": False, "trending": False}
    assert client.execute("SELECT count(*) FROM model_items").fetchone() == (0,)


def test_refitting_keeps_the_settings_the_seed_and_the_default(example):
    first = example.train("mf", name="mine", seed=5, factors=3)
    example.use("mine")
    example.rate(7, 1, 2)
    example.forget(1, 1)
    assert example.models()[3].changes_since == 2
    again = example.train("mine")
    assert (again.spec, again.seed, again.default, again.changes_since) == (first.spec, 5, True, 0)


def test_a_reader_sees_the_old_model_until_its_transaction_ends(example, client):
    example.use(example.train("bias").name)
    client.execute("BEGIN")
    old = view_scores(client, 7)
    example.train("bias", damping=0)
    assert view_scores(client, 7) == old
    client.execute("COMMIT")
    assert view_scores(client, 7) != old


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("mf", {"learning_rate": 1, "regularization": 0, "epochs": 200}, "diverged"),
        ("mf", {"neighbors": 3}, "factors.*epochs"),
        ("mf", {"name": "bias"}, "another algorithm"),
        ("mf", {"name": "distance"}, "built in"),
        ("mf", {"name": "a\nb"}, "cannot be a model's name"),
        ("distance", {}, "built in"),
        ("magic", {}, "Choose from"),
    ],
)
def test_failed_training_leaves_the_stored_model(empty, spec, options, message):
    empty.import_ratings(DATASETS["signed"])
    before = empty.train("mf")
    with pytest.raises(RecsqlError, match=message):
        empty.train(spec, **options)
    assert empty.models()[3:] == [before]


def test_a_model_does_not_depend_on_the_order_in_which_ratings_arrived(empty):
    rows = DATASETS["stars"]
    empty.import_ratings(rows[100:])
    empty.import_ratings(rows[:100])
    empty.train("mf")
    first = empty.recommend(1, model="mf")
    empty.import_ratings(rows[:1], replace=True)  # users get new keys when they return
    empty.import_ratings(rows)
    empty.train("mf")
    assert empty.recommend(1, model="mf") == first


def test_graph_recommends_a_tagged_item_that_nobody_has_rated(example, client):
    client.execute("INSERT INTO item_tags VALUES ('fresh', 'Thriller')")
    for name, listed in ("graph", True), ("bias", False):
        example.use(example.train(name).name)
        assert ("fresh" in view_scores(client, 7)) == listed


def test_evaluate_adds_the_baselines_and_changes_nothing(example, path):
    example.train("item-knn", name="mine", k=3)
    example.close()
    before = path.read_bytes()
    found = example.evaluate("mine", "item-knn:k=3", "distance", folds=3)
    assert [each.model for each in found] == ["mine", "item-knn:k=3", "distance", "popular", "bias"]
    assert found[0].rmse == found[1].rmse
    example.close()
    assert path.read_bytes() == before


def test_a_test_file_is_scored_and_one_that_overlaps_is_refused(empty):
    empty.import_ratings([("a", "x", 2), ("b", "y", 4)])
    test = [("a", "y", 4), ("new", "x", 1), ("b", "unseen", 3)]
    assert empty.evaluate("global-mean", test=test)[0].mae == pytest.approx((1 + 2 + 0) / 3)
    with pytest.raises(RecsqlError, match="1 of the test ratings.*user b, item y"):
        empty.evaluate("bias", test=[*test, ("b", "y", 5)])


def test_a_report_never_overwrites_the_database(example, path):
    with pytest.raises(RecsqlError, match="would overwrite"):
        example.evaluate("bias", report=path)


@pytest.mark.parametrize("goal", ["ranking", "rating"])
def test_tune_stores_a_winner_that_its_command_reproduces(empty, run, tmp_path, goal):
    empty.import_ratings(DATASETS["stars"])
    found = empty.tune(goal, trials=8, seed=3, use=True, report=tmp_path / "report.html")
    assert {"popular", "bias"} <= {trial.spec for trial in found.leaderboard}
    assert "<img" in (tmp_path / "report.html").read_text()
    status = empty.status()
    assert (status.model if goal == "ranking" else status.predictor) == "tuned"
    tuned = empty.recommend(1, model="tuned")
    empty.drop("tuned")
    run(*shlex.split(found.command)[1:])
    assert empty.recommend(1, model="tuned") == tuned


def test_evaluate_sees_the_same_tags_whether_or_not_a_model_was_trained(empty, client):
    empty.import_ratings(DATASETS["stars"])
    client.execute("INSERT INTO item_tags VALUES ('fresh', 'x'), (1, 'x'), (2, 'x'), (3, 'y')")
    before = empty.evaluate("graph", holdout=0.3)[0]
    empty.train("bias")
    assert (
        replace(empty.evaluate("graph", holdout=0.3)[0], fit_seconds=before.fit_seconds) == before
    )


BEFORE = "user,item,date\na,x,2024-01-01\nb,x,2024-01-02\nb,y,2024-01-02\nc,x,2024-01-03\n"
AFTER = "a,x,2024-02-01\na,y,2024-02-02\nc,x,2024-02-03\n"


@pytest.mark.parametrize("how", [("--cut", "2024-02-01"), ("--test", "after.csv")])
@pytest.mark.parametrize(("repeats", "users", "hits"), [((), 1, 1), (("--repeats",), 2, 3)])
def test_what_is_bought_again_counts_only_with_repeats(run, tmp_path, how, repeats, users, hits):
    (tmp_path / "log.csv").write_text(BEFORE + AFTER * ("--cut" in how))
    (tmp_path / "after.csv").write_text("user,item,date\n" + AFTER)
    run("import", "log.csv")
    result = run("evaluate", *how, *repeats, "--format", "json")
    found = {row["model"]: row for row in json.loads(result.stdout)}
    assert [*found] == ["distance", "affinity", "popular", "trending", "bias"]
    assert [(found[m]["users"], found[m]["tp"]) for m in ("popular", "trending")] == [
        (users, hits)
    ] * 2
    assert f"Tested on {found['popular']['split']}." in result.stderr


def test_tune_prints_its_split_the_errors_and_the_baselines(run, tmp_path):
    rows = (f"{u},{i},{START + DAY * day}\n" for u, i, _, day in orders() if day and u >= 0)
    (tmp_path / "log.csv").write_text("user,item,time\n" + "".join(rows))
    run("import", "log.csv")
    result = run("tune", "--leave-last", "--trials", 3, "--use")
    assert "Tested on each user's latest." in result.stderr
    assert all(word in result.stdout for word in ("±", "popular", "trending"))
    assert run("recommend", 3).stdout
    assert "different ways" in run("tune", "--leave-last", "--by-time", code=1).stderr
    assert "cannot be a time" in run("evaluate", "--cut", "soon", code=1).stderr
