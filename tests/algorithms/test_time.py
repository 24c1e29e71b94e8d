"""The algorithms and settings that read times."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.algorithms import build, train
from recsql.algorithms.buy_again import _reorders
from recsql.core.scoring import Scorer
from recsql.core.trend import lift
from recsql.errors import InputError
from recsql.fitting.steps import steps_of
from recsql.fitting.timely import fading_of
from tests.datasets import DATASETS, DAY, START, as_ratings, from_log, orders

TIMELY = [
    "ease",
    "als",
    "bpr",
    "listrank",
    "plsi",
    "lda",
    "graph",
    "item-knn",
    "user-knn",
    "next-item",
]
ORDERS = from_log(orders())


def scores(spec, log):
    return Scorer(train(build(spec), log), log).scores(range(log.n_users))[0]


def test_a_half_life_halves_down_to_a_floor():
    times = START + DAY * np.array([101, 100, 90, 80, -900, np.nan])
    assert fading_of(from_log([(0, 0, 1, 100)]), 10)(times).tolist() == [1, 1, 0.5, 0.25, 2**-10, 1]


def test_an_idle_gap_fades_nothing():
    log = from_log([(user, 0, 1, day) for user in (0, 1) for day in (0, 400, 406)])
    times = START + DAY * np.array([406, 0, -7])
    assert fading_of(log, 7)(times).tolist() == [1, 0.5, 0.25]


@pytest.mark.parametrize("spec", ["ease", "user-knn", "lda", "next-item"])
def test_trend_multiplies_scores_by_a_power_of_the_lift(spec):
    expected = scores(spec, ORDERS) * lift(ORDERS) ** 2
    np.testing.assert_allclose(scores(f"{spec}:trend=2", ORDERS), expected, atol=1e-6)


def test_firsts_is_the_lift_of_a_log_without_its_repeats():
    firsts = [(user, user % 3, 1, 2 * user) for user in range(20)]
    log = from_log(
        [*firsts, *((0, 0, 1, day) for day in range(30, 38)), (0, 1, 1, 1), (0, 2, 1, 1)]
    )
    expected = lift(from_log([*firsts, (0, 1, 1, 1), (0, 2, 1, 1)])) ** 2
    np.testing.assert_allclose(scores("ease:firsts=2", log), scores("ease", log) * expected)


@pytest.mark.parametrize("name", TIMELY)
def test_a_half_life_prefers_what_goes_with_an_item_now(name):
    # Item 0 used to be bought with item 1, and is now bought with item 2.
    then = [(user, item, 1, item) for user in range(1, 13) for item in (0, 1)]
    lately = [(user, item, 1, 300 + item) for user in range(13, 21) for item in (0, 2)]
    others = [(user, item, 1, 300) for user in range(21, 29) for item in (3, 4, 5)]
    between = [(user, 5, 1, day) for user in range(21, 29) for day in range(6, 300, 7)]
    log = from_log([(0, 0, 1, 302), *then, *lately, *others, *between])
    few = ",factors=2" if hasattr(build(name), "factors") else ""
    faded, plain = (scores(f"{name}:half_life={days}{few}", log)[0] for days in (30, "none"))
    assert faded[2] > faded[1]
    assert faded[2] - faded[1] != plain[2] - plain[1]


def test_predicted_ratings_cannot_fade():
    with pytest.raises(InputError, match="mode=ranking"):
        train(build("item-knn:mode=rating,half_life=9"), as_ratings(DATASETS["stars"]))


def test_trending_lists_idle_items_last_by_their_ratings():
    lately = (1, 2, 1, 92), (-1, 3, 1, 99)
    log = from_log([(1, 0, 1, None), (1, 1, 1, None), (2, 1, 1, None), *lately])
    lists = Scorer(train(build("trending"), log), log).lists([0], 9)
    assert (lists.items.tolist(), lists.scores.tolist()) == ([3, 2, 1, 0], [1, 0.5, 0, 0])


def test_affinity_follows_the_lift_only_on_a_log():
    plain = scores("affinity", replace(ORDERS, totalled=False))
    np.testing.assert_allclose(scores("affinity", ORDERS), plain * lift(ORDERS))


@given(st.lists(st.tuples(*[st.integers(0, n) for n in (1, 5, 4)]), min_size=1), st.integers(1, 4))
def test_each_step_sees_the_history_as_a_request_would_have(events, depth):
    expected = []
    for user, day in sorted({(user, day) for user, _, day in events}):
        last = {i: d for u, i, d in sorted(events) if u == user and d < day}
        kept = sorted(last, key=lambda i: (-last[i], i))[:depth]
        later = {i: sum(d > last[i] for d in last.values()) for i in kept}
        expected.append([1 / (1 + later[i]) if i in kept else 0 for i in range(6)])
    log = from_log([(user, item, 1, day) for user, item, day in events], n_items=6)
    np.testing.assert_allclose(steps_of(log, depth).before.toarray(), expected, rtol=1e-6)


def test_next_item_solves_its_regression():
    log = from_log([(0, 0, 1, 1), (0, 1, 1, 2), (0, 2, 1, 3)])
    x, y, shared = np.array([[0, 0, 0], [1, 0, 0], [0.5, 1, 0]]), np.eye(3), np.full((3, 3), 0.03)
    left, right = x.T @ x + shared + np.eye(3), (x.T @ y + 0.3 * y.T @ x + shared) * (1 - y)
    together = np.linalg.solve(left, right) * (1 - y)
    apart = np.vstack([np.linalg.solve(left[:2, :2], right[:2]), right[2] / left[2, 2]]) * (1 - y)
    for most, weights in (3, together), (2, apart):
        found = scores(f"next-item:regularization=1,max_items={most}", log)[0]
        np.testing.assert_allclose(found, np.array([1 / 3, 1 / 2, 1]) @ weights, rtol=1e-5)


def test_buy_again_favors_what_other_users_are_reordering():
    # Items 0 and 1 have the same history, but for who took them lately: item 0's earlier users.
    early = [(user, item, 1, 0) for user in range(9) for item in (0, 1)]
    late = [(user + 9 * item, item, 1, 5) for user in range(1, 9) for item in (0, 1)]
    expected = 8 / 2  # the items had the same earlier activity, so they share the 8 reorders
    found = _reorders(from_log(early + late))
    assert found == pytest.approx([(8 + 10) / (expected + 10), 10 / (expected + 10)])


def test_buy_again_ranks_by_how_often_and_how_lately():
    log = from_log([(0, 0, 50, 0), (0, 1, 1, 14), (0, 2, 1, 7), (0, 2, 1, 14)])
    found = scores("buy-again:discovery=0,trend=0,half_life=7", log)[0]
    habit = ((2 * 3 / 4 + 10) / (1 * 3 / 4 + 10)) ** 0.5  # of item 2, against the others'
    assert found / found[1] == pytest.approx([0.25, 1, 1.5 * habit])


@pytest.mark.parametrize(
    "spec",
    [
        "affinity",
        "trending",
        "ease:half_life=20,trend=1",
        "next-item",
        "session",
        "together",
        "buy-again",
    ],
)
def test_one_visitor_gains_nothing_by_repeating_themselves(spec):
    def others_scores(visits):
        clicks = [(30, item, 3 / visits, 99 + n / 1e6) for n in range(visits) for item in (0, 1)]
        data = from_log([*orders(), (0, 0, 1, 99.1), *clicks])
        baskets = np.arange(len(data.log), dtype=np.int32)
        baskets = np.where(data.log.users == 30, 1000 + (baskets + 1) // 2, baskets // 7)
        return scores(spec, replace(data, log=replace(data.log, baskets=baskets)))[:30]

    np.testing.assert_allclose(others_scores(384), others_scores(3), atol=1e-6)
