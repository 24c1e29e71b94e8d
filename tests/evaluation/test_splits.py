from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.errors import InputError
from recsql.evaluation.plan import Plan
from recsql.evaluation.splits import default_liked
from tests.datasets import DAY, START, from_log, from_table, orders, random_table

RATINGS = from_table(random_table(0))


def splits(ratings, seed=0, goal="ranking", **options):
    return [*Plan(**options).settled(ratings, goal, None, seed).splits(ratings, None, seed)]


def held_out(ratings, **options):
    return [one.test.find(ratings.users, ratings.items)[1] for one in splits(ratings, **options)]


def rows(ratings):
    return [*zip(ratings.users, ratings.items, ratings.values, strict=True)]


def dated(times):
    return replace(from_table([[1] * len(times)]), times=np.array(times, float))


@given(st.integers(2, 9), st.integers(0, 99))
def test_folds_test_each_rating_once_and_are_even(folds, seed):
    tests = np.array(held_out(RATINGS, folds=folds, seed=seed))
    assert len(tests) == folds
    assert (tests.sum(axis=0) == 1).all()
    assert np.ptp(tests.sum(axis=1)) <= 1


@given(st.floats(0.2, 0.99), st.integers(0, 99))
def test_a_holdout_takes_its_share_of_each_user_but_never_all(share, seed):
    (test,) = held_out(RATINGS, holdout=share, seed=seed)
    taken = RATINGS.select(test).user_counts
    assert (abs(taken - share * RATINGS.user_counts) < 1).all()
    assert (taken < RATINGS.user_counts).all()


@pytest.mark.parametrize("option", [{}, {"holdout": 0.3}])
def test_the_seed_decides_the_split(option):
    first, again, other = (held_out(RATINGS, seed=seed, **option)[0] for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("times", "share", "expected"),
    [
        ([5, 1, 9, 2, 3], None, [2]),
        ([5, 1, 9, 2, 3], 0.4, [0, 2]),
        ([7, 7, 1, 2, np.nan], 0.25, [0, 1]),
        ([1, 1, 1, 1, 2], 0.6, [4]),
    ],
)
def test_by_time_holds_out_the_latest(times, share, expected):
    (test,) = held_out(dated(times), by_time=True, holdout=share)
    assert np.flatnonzero(test).tolist() == expected


@pytest.mark.parametrize(
    ("ratings", "options", "message"),
    [
        (RATINGS, {"folds": 3, "holdout": 0.2}, "--folds and --holdout"),
        (RATINGS, {"test": RATINGS.values > 3, "by_time": True}, "--test and --by-time"),
        (RATINGS, {"folds": 1}, "from 2"),
        (RATINGS, {"holdout": 1}, "between 0 and 1"),
        (RATINGS, {"seed": -1}, "seed"),
        (RATINGS, {"by_time": True}, "time column"),
        (dated([4, 4]), {"by_time": True}, "different times"),
        (dated([4, 4]), {}, "2 ratings cannot make 5 folds"),
        (RATINGS, {"cut": 3, "leave_last": True}, "--cut and --leave-last"),
        (RATINGS, {"leave_last": True}, "time column"),
        (RATINGS, {"repeats": True}, "random split"),
        (RATINGS, {"test": RATINGS}, "also in the database"),
        (dated([1, 2]), {"cut": np.nan}, "not a time"),
        (dated([1, 2]), {"cut": 0}, "no ratings to train"),
        (dated([1, 2]), {"cut": 9}, "no ratings to test"),
    ],
)
def test_impossible_splits_are_refused(ratings, options, message, flags):
    with pytest.raises(InputError, match=message):
        held_out(ratings, **options)


@pytest.mark.parametrize(
    ("scale", "liked"),
    [([1, 2, 3, 4, 5], 4), (np.arange(1, 11) / 2, 3.5), (range(11), 7), ([-1, 1], 1), ([1], 1)],
)
def test_liked_is_three_quarters_up_the_scale_but_never_its_bottom(scale, liked):
    assert default_liked(from_table([list(scale)])) == liked


# User 0 buys item 0 on both sides of day 5, and returns item 1 after it. User 1 is new.
SHOP = [(0, 0, 2, 1), (0, 1, 1, 2), (0, 0, 3, 6), (0, 1, -1, 7), (0, 2, 1, 6), (1, 0, 1, 8)]


@pytest.mark.parametrize("way", [{"cut": START + 5 * DAY}, {"leave_last": True}])
def test_the_log_is_cut_and_then_totalled(way):
    (first,), (again,) = (splits(from_log(SHOP), **way, repeats=flag) for flag in (False, True))
    assert rows(first.train)[:2] == [(0, 0, 2), (0, 1, 1)]
    assert rows(first.test) == [(0, 2, 1)]
    assert rows(again.test) == [(0, 0, 3), (0, 2, 1)]
    assert first.liked == "any"


def test_a_random_split_takes_the_hidden_pairs_out_of_the_log():
    for split in splits(from_log(orders()), folds=3):
        left = split.train.log.totals(split.train.n_users, split.train.n_items)
        assert rows(left) == rows(split.train)


def test_a_separate_test_part_may_hold_items_bought_again():
    before, after = from_log(SHOP[:2], 2, 3), from_log([SHOP[2], SHOP[4]], 2, 3)
    assert rows(splits(before, test=after)[0].test) == [(0, 2, 1)]
    assert rows(splits(before, test=after, repeats=True)[0].test) == [(0, 0, 3), (0, 2, 1)]


@pytest.mark.parametrize(
    ("events", "goal", "words"),
    [
        (orders(), "ranking", "all from 2020-12"),
        ([(u, i, 1, 10 * u + i) for u in range(20) for i in range(3)], "ranking", "user's latest"),
        ([(u, i, 1, i / DAY) for u in range(20) for i in range(3)], "ranking", "user's latest"),
        ([(u, i, 1, u) for u in range(20) for i in range(3)], "ranking", "random"),
        (orders(), "rating", "random"),
    ],
)
def test_the_default_is_by_date_where_users_come_back(events, goal, words):
    assert words in splits(from_log(events), goal=goal)[0].description
