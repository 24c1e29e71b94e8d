import random
import sqlite3

import pytest

from recsql import RecsqlError
from tests import oracle
from tests.checks import steps

ONE_USER = "SELECT * FROM recommendations WHERE user_id = ?"


@pytest.fixture
def running(empty):
    empty.import_ratings(oracle.random_ratings(60, 40, 8))
    empty.train("item-knn")
    empty.train("mf")
    empty.start_experiment("item-knn", "mf", users=60, seed=1)
    return empty


def served(client, user):
    return {row[-1] for row in client.execute(ONE_USER, (user,))}


def test_the_whole_loop_through_a_bare_connection(running, client):
    assert served(client, 1) == {"affinity"}  # not exposed yet
    arms = {}
    for user in [*range(1, 61)] * 2:
        client.execute("INSERT INTO exposures (user_id) VALUES (?)", (user,))
        (model,) = served(client, user)
        assert arms.setdefault(str(user), model) == model == running.recommend(user)[0].model
        if model == "mf":
            client.execute("INSERT INTO events (user_id, item_id) VALUES (?, 1)", (user,))
    assert {row.user_id: row.model for row in running.recommend_all()} == arms
    in_mf = [*arms.values()].count("mf")
    report = running.stop_experiment()
    assert [arm[:5] for arm in report.arms] == [
        ("item-knn", 60 - in_mf, 0, 0, False),
        ("mf", in_mf, in_mf, 1, True),
    ]
    assert served(client, 1) == {"affinity"}
    client.execute("INSERT INTO exposures (user_id) VALUES ('after')")
    client.execute(
        "INSERT INTO events (user_id, acted_at) SELECT user_id, exposed_at + 60 FROM exposures"
    )
    assert running.experiment_report() == report


def test_an_event_counts_from_the_instant_of_the_first_exposure(running, client):
    client.execute("INSERT INTO exposures VALUES (1, 100), (2, 100), (3, 100), (3, 300), (5, 7.5)")
    client.execute(
        "INSERT INTO events (user_id, item_id, acted_at)"
        " VALUES (1, 1, 99.999), (2, 1, 100), (3, 1, 200), (4, 1, 200), (5, 1, 7)"
    )
    arms = running.experiment_report().arms
    assert (sum(arm.users for arm in arms), sum(arm.converted for arm in arms)) == (4, 3)


def test_a_test_computes_one_user_with_one_model(running, client):
    models = {user: running.log_exposure(user) for user in range(1, 9)}
    assert set(models.values()) == {"item-knn", "mf"}
    during = {user: steps(client, ONE_USER, (user,)) for user in models}
    running.stop_experiment()
    for user, model in models.items():
        running.use(model)
        assert during[user] <= 1.2 * steps(client, ONE_USER, (user,))


def test_one_test_at_a_time_and_its_models_stay_as_they_are(running):
    for change in (
        lambda: running.drop("mf"),
        lambda: running.train("item-knn"),
        lambda: running.start_experiment("distance", "mf", users=10),
    ):
        with pytest.raises(RecsqlError, match="under test.*stop_experiment"):
            change()
    running.log_exposure(1)
    running.stop_experiment()
    running.drop("mf")
    assert running.experiment_report().arms[1].model == "mf"
    running.start_experiment("distance", "item-knn", users=10)
    assert sum(arm.users for arm in running.experiment_report().arms) == 0


@pytest.mark.parametrize(
    "row", ["exposures (user_id) VALUES (8.0)", "events (user_id, acted_at) VALUES (1, 'today')"]
)
def test_a_log_entry_that_could_never_match_is_refused(running, client, row):
    with pytest.raises(sqlite3.IntegrityError, match="as strings|Unix seconds"):
        client.execute(f"INSERT INTO {row}")


def winners(recommender, client, tests, lift):
    """Each test has 300 users, a few of whom are seen, and so act, far more than the rest."""
    recommender.train("bias")
    rng, found = random.Random(0), []
    for seed in range(tests):
        recommender.start_experiment("distance", "bias", users=300, seed=seed)
        visits = [user for user in range(300) for _ in range(min(int(rng.paretovariate(1)), 40))]
        client.execute("BEGIN")
        client.executemany("INSERT INTO exposures (user_id) VALUES (?)", zip(visits))
        query = "SELECT user_id, model FROM assignments WHERE experiment_key = ?"
        arm = dict(client.execute(query, (seed + 1,)))
        acts = [user for user in visits if rng.random() < 0.15 + lift * (arm[str(user)] == "bias")]
        client.executemany("INSERT INTO events (user_id) VALUES (?)", zip(acts))
        client.execute("COMMIT")
        found += [arm.model for arm in recommender.stop_experiment().arms if arm.winner]
        client.execute("DELETE FROM events")
    return found


def test_equal_arms_name_a_winner_about_one_time_in_twenty(example, client):
    assert 2 <= len(winners(example, client, 200, lift=0)) <= 18  # 10, within 2.6 deviations


def test_a_planted_lift_is_found(example, client):
    found = winners(example, client, 20, lift=0.2)
    assert len(found) >= 17 and set(found) == {"bias"}
