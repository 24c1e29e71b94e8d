"""Every algorithm through the file: SQL, the arrays and `explain` must tell one story."""

import math

import numpy as np
import pytest

from recsql import RecsqlError, algorithms
from recsql.core.scoring import Scorer
from recsql.store import BUILT_IN, PAIR_MODELS
from tests import oracle
from tests.algorithms.test_contract import MAY_REFUSE
from tests.checks import CUT, UNSTORED, assert_same_list, database_of, entries, steps, view_scores
from tests.datasets import DATASETS, as_ratings

TRAINED = [name for name in algorithms.ALGORITHMS if name not in BUILT_IN]
SHAPES = [
    "item-knn",
    "user-knn",
    "mf:factors=20",
    "als",
    "blend:models=item-knn+user-knn+mf+distance,weights=1+2+3+1",
    "blend:models=affinity+bias+affinity,weights=3+1+1",
    "blend:models=ease+als,weights=1+2",
]
ONE_USER = "SELECT * FROM recommendations WHERE user_id = 7"


def assert_one_story(recommender, client, users, repeats=False):
    everyone = [*recommender.recommend_all(99)]
    for user in users:
        rows = recommender.recommend(user, 99)
        assert_same_list(rows, entries(row for row in everyone if row.user_id == user))
        assert view_scores(client, user) == pytest.approx({r.item_id: r.score for r in rows})
        rated = client.execute("SELECT item_id FROM ratings WHERE user_id = ?", (user,))
        assert bool({item for (item,) in rated} & {row.item_id for row in rows}) == repeats
        for row in rows[:2]:
            assert math.isfinite(row.score)
            terms = recommender.explain(user, row.item_id)
            assert sum(term.contribution for term in terms) == pytest.approx(row.score, abs=1e-9)


@pytest.mark.parametrize("data", DATASETS)
def test_every_algorithm_is_served_as_it_was_trained(data):
    ratings = as_ratings(DATASETS[data])
    with database_of(DATASETS[data]) as (recommender, client):
        for name in TRAINED:
            try:
                recommender.train(name)
            except RecsqlError:
                assert data in MAY_REFUSE.get(name, ()), name
                continue
            recommender.use(name)
            assert_one_story(recommender, client, ["1"], repeats=name == "buy-again")
            scorer = Scorer(algorithms.train(algorithms.build(name), ratings), ratings)
            unstored = scorer.lists([0], 99)
            expected = dict(zip(map(str, unstored.items + 1), unstored.scores, strict=True))
            assert view_scores(client, 1) == pytest.approx(expected), name
            recommender.drop(name)


@pytest.mark.parametrize("spec", [*SHAPES, "slope-one", "bias", "ordrec", "ease"])
def test_later_ratings_users_and_items_count_alike_everywhere(empty, client, spec):
    empty.import_ratings(DATASETS["stars"])
    empty.use(empty.train(spec).name)
    late = {"1": 5, "3": 4, "4": 1, "new": 2}
    client.executemany("INSERT INTO ratings VALUES ('late', ?, ?, NULL)", late.items())
    client.execute("REPLACE INTO ratings VALUES (1, 'new', 5, NULL), (1, 2, 1, NULL)")
    client.execute("DELETE FROM ratings WHERE user_id = 2")
    assert_one_story(empty, client, ["1", "3", "late"])
    if spec != "user-knn":
        assert empty.recommend("late")
        assert_same_list(empty.recommend(ratings=late), entries(empty.recommend("late")))


@pytest.mark.parametrize("spec", ["item-knn", "mf", "als"])
def test_a_rating_made_while_a_model_trains_is_counted(empty, client, monkeypatch, spec):
    empty.import_ratings(DATASETS["stars"])
    train = algorithms.train

    def interrupted(*arguments):
        client.execute("INSERT INTO ratings VALUES ('late', 1, 5, NULL), ('late', 2, 1, NULL)")
        client.execute("DELETE FROM ratings WHERE user_id = 2")
        return train(*arguments)

    monkeypatch.setattr(algorithms, "train", interrupted)
    empty.use(empty.train(spec).name)
    assert_one_story(empty, client, ["1", "late"])


NOT_WHOLE = [(name, limits) for name in PAIR_MODELS for limits in (CUT, UNSTORED)]


@pytest.mark.parametrize(
    ("spec", "limits"), [*((s, {}) for s in (*PAIR_MODELS, *SHAPES)), *NOT_WHOLE]
)
def test_a_filter_on_one_user_computes_that_user_only(empty, client, spec, limits):
    empty.import_ratings(oracle.random_ratings(100, 30, 8), **limits)
    empty.use(spec if spec in BUILT_IN else empty.train(spec).name)
    everyone = steps(client, "SELECT * FROM recommendations")
    assert steps(client, ONE_USER + " ORDER BY score DESC LIMIT 10") < everyone / 50
    assert (
        steps(client, "SELECT * FROM recommendations WHERE user_id IN ('7', '8')") < everyone / 25
    )


@pytest.mark.parametrize(
    ("spec", "limits"),
    [
        *((s, {}) for s in (*PAIR_MODELS, "item-knn", "mf", SHAPES[-1])),
        *((s, CUT | {"neighbors": 20}) for s in PAIR_MODELS),
    ],
)
def test_similar_items_serves_one_item_of_the_default_model(empty, client, spec, limits):
    empty.import_ratings(oracle.random_ratings(100, 40, 8), **limits)
    empty.use(spec if spec in BUILT_IN else empty.train(spec).name)
    query = "SELECT other_id, similarity FROM similar_items WHERE item_id = 2"
    found = empty.similar(2, 99)
    assert found and dict(client.execute(query)) == {row.other_id: row.similarity for row in found}
    assert steps(client, query) < steps(client, "SELECT * FROM similar_items") / 10


def test_the_neighbors_of_a_factor_model_are_by_cosine(empty):
    empty.import_ratings(DATASETS["stars"])
    empty.train("mf", factors=20)
    model = algorithms.train(algorithms.build("mf:factors=20"), as_ratings(DATASETS["stars"]))
    unit = model.item_factors / np.linalg.norm(model.item_factors, axis=1, keepdims=True)
    cosines = {str(item + 1): unit[0] @ unit[item] for item in range(1, len(unit))}
    found = {row.other_id: row.similarity for row in empty.similar(1, 99, model="mf")}
    assert found == pytest.approx(cosines)
