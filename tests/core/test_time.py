"""Activity, now, the lift and the shapes that read times, worked by hand."""

from dataclasses import replace

import numpy as np
import pytest

from recsql.core import trend
from recsql.core.residuals import latest
from recsql.core.scoring import Scorer
from recsql.core.shapes import Fading, OwnItems
from tests.datasets import DAY, START, from_log, from_table

NEVER = 1e6  # days; far past the wall clock


def test_activity_is_events_of_positive_worth_and_stars():
    log = from_log([(0, 0, 1, 1), (-1, 1, 9, 2), (0, 2, -1, 3)])
    assert trend.activity(log).items.tolist() == [0, 1]
    assert trend.activity(replace(from_table([[0, 5]]), log=log.log)).items.tolist() == [0, 1, 0, 1]


def test_a_stray_time_does_not_move_now():
    log = from_log([(0, 0, 1, day) for day in [*range(20), 900, NEVER, None]])
    assert trend.now(log) == START + 19 * DAY
    assert trend.now(from_table([[1]])) is None


def test_recent_activity_halves_each_week_and_ignores_amounts():
    days = [40, 37, 33, 26, 19, 12, 5, None, NEVER]
    log = from_log([(0, n, 99, day) for n, day in enumerate(days)])
    assert trend.recent(log) == pytest.approx([1, 11 / 14, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 0, 0, 0])


def test_a_user_or_a_basket_counts_once_for_an_item_in_a_day():
    log = from_log([*[(0, 0, 1, 7), (0, 0, 1, 7.2), (0, 0, 1, 0)] * 50, *[(-1, 1, 1, 7)] * 5])
    baskets = np.array([*range(150), 0, 0, 1, -1, -1], np.int32)
    assert trend.recent(replace(log, log=replace(log.log, baskets=baskets))).tolist() == [1.5, 4]


def test_a_short_half_life_tells_the_hours_apart():
    log = from_log([(0, 0, 1, 0), (0, 1, 1, 0.25)])
    assert trend.recent(log, half_life=0.25).tolist() == [0.5, 1]


def shop_days(days, item):
    return [(user, item, 1, day) for day in days for user in range(6)]


def test_test_orders_age_nothing_however_soon_or_often_they_come():
    tests = [(9, item, 1, day) for item in range(2, 12) for day in (9, 10, 400, 401, 405)]
    log = from_log(shop_days(range(-20, 0), 12) + shop_days([0], 0) + shop_days([7], 1) + tests)
    assert trend.now(log) == START + 7 * DAY
    assert trend.recent(log)[:2].tolist() == [3, 6]


def test_an_idle_gap_counts_as_one_day_when_the_shop_resumes():
    log = from_log([*shop_days([0], 0), (0, 1, 1, 200), *shop_days([400, 406], 2)])
    assert trend.now(log) == START + 406 * DAY
    assert trend.recent(log) == pytest.approx([6 / 2, 8 / 14, 6 + 6 * 8 / 14])
    ago = trend.clock(log).times_ago(DAY * np.array([0, 6, 7, 10]))
    assert ((ago - START) / DAY).tolist() == [406, 400, 0, -3]


def test_the_lift_compares_recent_activity_with_the_share_of_ratings():
    log = from_log([(0, 0, 1, None), (0, 1, 1, None), *[(-1, 1, 1, 99)] * 1000])
    assert trend.lift(log) == pytest.approx([2 / 502, 1002 / 502])


def test_sequences_read_the_latest_items_and_ties_share_a_place():
    log = from_log([(0, n, 1, day) for n, day in enumerate([None, 3, 5, 3, None, 1])])
    read = latest(log, 1 / np.arange(1, 6))
    assert dict(zip(read.items, read.values, strict=True)) == pytest.approx(
        {2: 1, 1: 1 / 2, 3: 1 / 2, 5: 1 / 4, 0: 1 / 5}
    )


def test_own_items_add_up_faded_activity_but_not_on_what_was_returned():
    log = from_log([(0, 0, 5, 1), (0, 0, 1, 9), (0, 0, 1, None), (0, 1, 1, 9), (0, 1, -1, 10)])
    fading = Fading(np.array([-np.inf, START + 9 * DAY]), np.array([0.25, 1]))
    model = OwnItems(item_weights=np.array([2.0, 2]), default_weight=1, fading=fading)
    lists = Scorer(model, log).lists([0], 5)
    assert (*lists.items, *lists.scores, *lists.support) == (0, 2 * 2.25, 3)
