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
    log = from_log([(0, n, 99, day) for n, day in enumerate([40, 36.5, 33, 26, 5, None, NEVER])])
    assert trend.recent(log).tolist() == [1, 0.75, 0.5, 0.25, 0, 0, 0]


def test_the_lift_compares_recent_activity_with_the_share_of_ratings():
    log = from_log([(0, 0, 1, 0), (0, 1, 1, 0), *[(-1, 1, 1, 99)] * 1000])
    assert trend.lift(log) == pytest.approx([2 / 502, 1002 / 502])


def test_sequences_read_the_latest_items_and_ties_share_a_place():
    log = from_log([(0, n, 1, day) for n, day in enumerate([None, 3, 5, 3, None, 1])])
    read = latest(log, depth=5)
    assert dict(zip(read.items, read.values, strict=True)) == pytest.approx(
        {2: 1, 1: 1 / 2, 3: 1 / 2, 5: 1 / 4, 0: 1 / 5}
    )


def test_own_items_add_up_faded_activity_but_not_on_what_was_returned():
    log = from_log([(0, 0, 5, 1), (0, 0, 1, 9), (0, 0, 1, None), (0, 1, 1, 9), (0, 1, -1, 10)])
    fading = Fading(np.array([-np.inf, START + 9 * DAY]), np.array([0.25, 1]))
    model = OwnItems(item_weights=np.array([2.0, 2]), default_weight=1, fading=fading)
    lists = Scorer(model, log).lists([0], 5)
    assert (*lists.items, *lists.scores, *lists.support) == (0, 2 * 2.25, 3)
