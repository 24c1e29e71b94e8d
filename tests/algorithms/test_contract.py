"""What every algorithm promises, whatever the data."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recsql import algorithms
from recsql.algorithms import ALGORITHMS, build, name_of, spec_of
from recsql.core.log import Log
from recsql.core.scoring import Scorer
from recsql.errors import InputError
from tests.datasets import DATASETS, as_ratings, from_log, orders, tastes

VARIANTS = ["item-knn:mode=ranking", "user-knn:mode=ranking", "furthest:side=users"]
SPECS = [*ALGORITHMS, *VARIANTS]
LOGS = {"orders": orders(), "untimed-orders": [(*event[:3], None) for event in orders()]}

# The only refusals allowed: neighbors need company, and mirroring needs dislikes.
LONELY = {"single-user", "single-item"}
NEED_MORE = ("content", "together")  # these refuse bare ratings, so `train` below adds to them
MAY_REFUSE = {
    **dict.fromkeys(NEED_MORE, frozenset(DATASETS)),
    "item-knn": LONELY,
    "user-knn": LONELY,
    "slope-one": {"single-item"},
    "furthest": LONELY | {"all-zero", "all-equal", "like-only", "play-counts", *LOGS},
}
RANKERS = ["item-knn", "user-knn", "bpr", "listrank", "plsi", "lda", "graph", "ease", "als"]
FEW_FACTORS = {"lda": "lda:factors=2", "als": "als:factors=2,regularization=1"}  # for 16 items
IMPERSONAL = {"popular", "trending", "global-mean", "item-mean", "user-mean", "bias"}

# What takes the place of the first ratings of "stars". 1e100 is the most that an import accepts.
EXTREMES = {
    "one-huge": [1e100],
    "one-hugely-negative": [-1e100],
    "one-tiny": [1e-300],
    "several": [1e100, -1e100, 1e-300] * 4,
    "users-with-only-tiny": [1e-300, 2e-300] * 10 + [1e-160, 3e-160] * 30,
}


def train(algorithm, ratings, seed=0):
    """Where they are needed, each camp of items gets a tag, and each user's items a basket."""
    if name_of(algorithm) in NEED_MORE:
        items, users = np.arange(ratings.n_items, dtype=np.int32), ratings.users
        log = Log(users, ratings.items, np.ones(len(ratings)), ratings.stamps, baskets=users)
        ratings = replace(ratings, item_tags=np.column_stack([items, items % 2]), log=log)
    return algorithms.train(algorithm, ratings, seed)


@cache
def trained(spec, data):
    ratings = from_log(LOGS[data]) if data in LOGS else as_ratings(DATASETS[data])
    return Scorer(train(build(spec), ratings, seed=3), ratings)


def everything(scorer):
    return scorer.scores(np.arange(scorer.ratings.n_users))[0]


@pytest.mark.parametrize("data", [*DATASETS, *LOGS])
@pytest.mark.parametrize("spec", SPECS)
def test_lists_are_finite_ordered_and_unrated_or_training_says_why_not(spec, data):
    try:
        scorer = trained(spec, data)
    except InputError as error:
        assert data in MAY_REFUSE.get(spec.partition(":")[0], ()), error
        assert spec not in NEED_MORE or data == "single-item", error
        return
    ratings = scorer.ratings
    lists = scorer.lists(np.arange(ratings.n_users), 5)
    rated = set(zip(ratings.users, ratings.items, strict=True))
    assert scorer.model.repeats or not rated & set(zip(lists.users, lists.items, strict=True))
    assert np.isfinite(lists.scores).all()
    assert (np.diff(lists.scores)[lists.ranks[1:] > 1] < 1e-8).all()
    np.testing.assert_allclose(scorer.pairs(lists.users, lists.items), lists.scores, atol=1e-9)
    assert data in LONELY or len(set(lists.users)) == ratings.n_users


@pytest.mark.parametrize("spec", SPECS)
def test_one_seed_gives_one_model(spec):
    first = trained(spec, "stars")
    again = Scorer(train(build(spec), first.ratings, seed=3), first.ratings)
    np.testing.assert_array_equal(everything(first), everything(again))


@pytest.mark.parametrize("spec", SPECS)
def test_users_and_items_without_ratings_do_no_harm(spec):
    ratings = as_ratings(DATASETS["stars"])
    roomy = replace(ratings, n_users=ratings.n_users + 2, n_items=ratings.n_items + 2)
    lists = Scorer(train(build(spec), roomy), roomy).lists(np.arange(roomy.n_users), 3)
    assert np.isfinite(lists.scores).all()
    assert set(lists.users) >= set(ratings.users)


@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec not in IMPERSONAL | {"slope-one"}])
def test_personal_models_prefer_a_users_own_camp(spec):
    # Some models learn from the ratings and some from what was rated, so both show the camps.
    rows = tastes(lambda liking: 1 + round(4 * liking), users=60, items=30)
    ratings = as_ratings([row for n, row in enumerate(rows) if row[2] > 3 or n % 2])
    scores = everything(Scorer(train(build(spec), ratings), ratings))
    own_camp = np.add.outer(np.arange(ratings.n_users), np.arange(ratings.n_items)) % 2 == 0
    scores = np.where(np.isnan(scores), np.nanmin(scores), scores)
    scores[ratings.users, ratings.items] = np.nan
    assert np.nanmean(scores[own_camp]) > np.nanmean(scores[~own_camp])


@pytest.mark.parametrize("data", LOGS)
@pytest.mark.parametrize("spec", [*RANKERS, "affinity", "blend", "next-item", "buy-again"])
def test_ranking_models_find_the_camps_in_small_totals(spec, data):
    scorer = trained(FEW_FACTORS.get(spec, spec), data)
    unrated = Scorer(replace(scorer.model, repeats=False), scorer.ratings)
    lists = unrated.lists(np.arange(scorer.ratings.n_users), 1)
    assert not scorer.model.predicts_ratings
    assert np.mean(lists.users % 2 == lists.items % 2) > 0.7


@pytest.mark.parametrize("spec", ["item-knn", *VARIANTS[:2], "user-knn"])
def test_neighbors_complete_the_checkerboard(spec):
    lists = trained(spec, "checkerboard").lists(np.arange(20), 1)
    assert lists.items.tolist() == list(range(20))


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("full", [True, False])
def test_a_spec_builds_the_algorithm_it_came_from(spec, full):
    algorithm = build(spec)
    assert build(spec_of(algorithm, full)) == algorithm


@pytest.fixture(params=EXTREMES)
def extreme(request, empty):
    """Imports the stars with some extreme ratings among them, and names which."""
    stars, values = DATASETS["stars"], EXTREMES[request.param]
    changed = [(user, item, value) for (user, item, _), value in zip(stars, values, strict=False)]
    empty.import_ratings(changed + stars[len(values) :])
    return request.param


def json_rows(result):
    return json.loads(result.stdout, parse_constant=pytest.fail)  # which is NaN or Infinity


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name not in NEED_MORE])
def test_extreme_ratings_are_trained_on_and_evaluated_or_refused_in_a_line(name, extreme, run):
    evaluate = ["evaluate", name, "--folds", 2, "--format", "json"]
    if (name, extreme) == ("furthest", "one-huge"):  # so skewed that they pass for counts
        assert "Try item-knn" in run("train", name, code=1).stderr
        assert "Try item-knn" in run(*evaluate, code=1).stderr
        return
    if name not in ("distance", "affinity", "trending"):
        run("train", name)
    assert json_rows(run("recommend", 20, "--model", name, "--format", "json"))
    assert json_rows(run(*evaluate))[0]["coverage"] > 0


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("goal", ["ranking", "rating"])
def test_extreme_ratings_are_tuned_on(goal, extreme, run):
    trials = json_rows(run("tune", "--for", goal, "--trials", 12, "--format", "json"))
    assert len(trials) > 2 and not any(trial["error"] for trial in trials)


@pytest.mark.parametrize("spec", ["svd", "mf", "bayes-mf", "item-knn", "user-knn"])
def test_predictions_on_a_huge_scale_are_those_on_stars_scaled_up(spec):
    stars, unit = as_ratings(DATASETS["stars"]), 2.0**329  # five stars are 5.5e99
    found = []
    for ratings in (stars, replace(stars, values=stars.values * unit)):
        model = train(build(spec), ratings.select(ratings.users >= 5))  # five users come late
        found.append(everything(Scorer(model, ratings)))
    np.testing.assert_allclose(found[1] / unit, found[0], rtol=1e-6)
