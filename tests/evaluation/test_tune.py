import re
from dataclasses import replace

import numpy as np
import pytest

from recsql.algorithms import build, spec_of, train
from recsql.errors import InputError
from recsql.evaluation import tune_space
from recsql.evaluation.objectives import ndcg, rmse
from recsql.evaluation.plan import Plan
from recsql.evaluation.tune import tune
from tests.datasets import DATASETS, as_ratings, from_table
from tests.planted import clubs, low_rank


@pytest.fixture(autouse=True)
def one_round(monkeypatch):
    """Then the leaderboard's values are those of the one split that a tuning returns."""
    monkeypatch.setattr(tune_space, "_MOST_ROUNDS", 1)


def values(tuning):
    return {trial.spec: trial.value for trial in tuning.leaderboard}


@pytest.mark.parametrize(
    ("goal", "ratings", "objective"),
    [("ranking", clubs()[0], ndcg), ("rating", low_rank(noise=0.5)[0], rmse)],
)
def test_the_winner_leads_and_its_spec_reproduces_its_value(goal, ratings, objective):
    tuning = tune(ratings, goal=goal, trials=14, seed=4)
    measured = [value for value in values(tuning).values() if value is not None]
    steady = [
        trial.value
        for trial in tuning.leaderboard
        if trial.value is not None
        and (goal == "rating" or not re.search("bpr|listrank|mf|plsi|lda", trial.spec))
    ]
    for ranked in measured[1:], [measured[0], *steady]:
        assert ranked == sorted(ranked, reverse=goal == "ranking")
    assert {"popular", "bias"} < set(values(tuning))
    assert build(tuning.leaderboard[0].spec) == tuning.winner == build(spec_of(tuning.winner))
    assert abs(measured[0] - values(tuning)["bias"]) > 0.2
    split = tuning.validation
    blends = [trial for trial in tuning.leaderboard if trial.spec.startswith("blend")]
    assert blends
    for trial in [tuning.leaderboard[0], *blends]:
        assert objective(train(build(trial.spec), split.train, 4), split) == trial.value


def test_one_seed_gives_one_search_over_several_rounds(monkeypatch):
    monkeypatch.setattr(tune_space, "_MOST_ROUNDS", 3)
    first, again, other = (values(tune(clubs()[0], trials=3, seed=seed)) for seed in (1, 1, 9))
    assert first == again != other
    assert len([spec for spec in first if not spec.startswith("blend")]) == 2 + 3


def test_settings_move_toward_what_the_data_needs(monkeypatch):
    monkeypatch.setitem(tune_space._STARTS, "rating", ("svd:factors=40",))
    tuning = tune(low_rank(density=0.9, noise=0.5)[0], goal="rating")
    singles = [spec for spec in values(tuning) if spec.startswith("svd")]
    assert singles[0] == "svd:factors=2"  # the planted rank


def test_a_window_is_tried_only_on_ratings_with_times():
    ratings = clubs()[0]
    timed = replace(ratings, times=np.arange(len(ratings), dtype=float))
    assert "ease:regularization=50,window=20" in values(tune(timed, trials=2, holdout=0.2))
    assert not any("window" in spec for spec in values(tune(ratings, holdout=0.2)))


def test_a_failed_trial_is_listed_and_never_wins(monkeypatch):
    monkeypatch.setitem(tune_space._STARTS, "rating", ("mf:learning_rate=500",))
    tuning = tune(low_rank()[0], goal="rating")
    assert tuning.winner == build("bias")
    assert tuning.leaderboard[-1].value is None
    assert "diverged" in tuning.leaderboard[-1].error


@pytest.mark.parametrize("goal", ["ranking", "rating"])
@pytest.mark.parametrize("data", sorted(set(DATASETS) - {"single-item"}))
def test_any_kind_of_ratings_has_a_winner(data, goal):
    ratings = as_ratings(DATASETS[data])
    tuning = tune(ratings, goal=goal, trials=4, liked="any" if data == "single-user" else None)
    assert np.isfinite(tuning.leaderboard[0].value)
    assert (tuning.liked == "any") == (data in ("play-counts", "single-user"))
    assert train(tuning.winner, ratings).predicts_ratings or goal == "ranking"


def test_a_huge_catalogue_is_ranked_for_a_sample_of_users():
    ratings = replace(from_table(np.ones((5000, 5))), n_items=1_000_000)
    [split] = tune_space.validation(ratings, Plan(), "ranking", "any", 0)
    assert len(set(split.test.users)) == 2000


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[None]], {}, "no ratings"),
        ([[1], [2]], {}, "too few ratings"),
        ([[1] * 10], {"liked": 2}, "--liked a lower"),
        ([[1] * 10], {"trials": 0}, "--trials"),
        ([[1] * 10], {"goal": "speed"}, "--for"),
        ([[1] * 10], {"k": 0}, "-k"),
        ([[1] * 10], {"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_tuned_is_refused(table, options, message, flags):
    with pytest.raises(InputError, match=message):
        tune(from_table(table), **options)
