"""Evaluating and tuning on the future."""

from dataclasses import dataclass, field, replace
from math import log2

import numpy as np
import pytest

from recsql.algorithms import build
from recsql.core import trend
from recsql.evaluation import baselines, evaluate
from recsql.evaluation.splits import cut_for
from recsql.evaluation.tune import tune
from tests.datasets import DATASETS, DAY, START, as_ratings, from_log, orders


@dataclass
class Watched:
    seen: list = field(default_factory=list)

    def fit(self, ratings, seed, progress):
        known = ratings.users, ratings.items, ratings.values, ratings.times
        self.seen.append([*known, *vars(ratings.log).values(), trend.now(ratings)])
        return build("popular").fit(ratings)


@pytest.mark.parametrize("repeats", [False, True])
def test_nothing_after_a_cut_reaches_training(repeats):
    past = [event for event in orders() if (event[3] or 0) < 70]
    watched = Watched()
    for seed in (1, 2):
        future = [(*event[:3], 70 + n % 9) for n, event in enumerate(orders(seed=seed))]
        evaluate({"w": watched}, from_log(past + future), cut=START + 70 * DAY, repeats=repeats)
    watched.fit(from_log(past), 0, None)
    np.testing.assert_equal(watched.seen[:2], [watched.seen[2]] * 2)


def test_repeats_weeks_and_examples_by_hand():
    # The order is items 0, 1, 2. User 0 has item 0, takes it again, and a week on takes item 2.
    past = [(user, item, 1, 0) for user in range(3) for item in range(user + 1)]
    log = from_log([*past, (0, 0, 1, 11), (0, 2, 1, 18), (3, 0, 1, 12)])
    models = {"again": build("popular:repeats=true"), "new": build("popular")}
    again, new = evaluate(models, log, cut=START + 10 * DAY, repeats=True)
    best = 1 + 1 / log2(3)
    assert (again.ndcg, new.ndcg) == pytest.approx((1.5 / best, 1 / log2(3) / best))
    assert (again.users, again.auc, new.auc, again.tn) == (1, 0.5, 0, 0)
    assert again.weeks == ((START + 10 * DAY, 1, 1), (START + 17 * DAY, 1, 0.5))
    assert new.examples == ((0, (0,), (0, 2), (1, 2)),)


def test_by_default_lists_are_judged_by_time_and_stars_at_random():
    stars = as_ratings(DATASETS["stars"])
    stars = replace(stars, times=START + DAY * np.random.default_rng(0).uniform(0, 99, len(stars)))
    models = baselines(stars)
    assert [*models] == ["popular", "trending", "bias"]
    ways = {}, {"folds": 5}, {"by_time": True, "holdout": 0.1}
    usual, random, dated = (evaluate(models, stars, **way)[2] for way in ways)
    assert (usual.rmse, usual.ndcg) == (random.rmse, dated.ndcg)
    assert tune(stars, trials=1).validation.description == dated.split


def test_tune_finds_repeats_and_marks_its_baselines():
    tuning = tune(from_log(orders(each=40)), repeats=True, trials=4)
    marked = {trial.spec for trial in tuning.leaderboard if trial.baseline}
    assert marked == {"popular:repeats=true", "trending:repeats=true", "bias"}
    assert "buy-again" in [trial.spec.partition(":")[0] for trial in tuning.leaderboard]
    assert 0 < tuning.leaderboard[0].standard_error < tuning.leaderboard[0].value / 4


def test_one_visitors_clicks_do_not_move_the_cut():
    days = [(user, 0, 1, user) for user in range(17)]
    clicks = [(17, 0, 1, 17 + n / 1e4) for n in range(1000)]
    assert cut_for(from_log(days + clicks), 0.25) == START + 15 * DAY
