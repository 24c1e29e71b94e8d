import numpy as np
import pytest

from recsql.fitting.grades import are_counts, interest, levels_of
from tests.datasets import from_log, from_table


def test_grades_follow_the_middle_rank_of_each_level():
    grading = interest(from_table([[1, 1, 2, 2, 2, 2, 5, 5, 5, 5]]), 0.0)  # ranks 1, 4 and 8
    np.testing.assert_allclose(
        grading(np.array([-9.0, 1, 2, 3, 5, 99])), [0, 0, 3 / 7, 3 / 7, 1, 1]
    )


@pytest.mark.parametrize("rating", [0.0, -3.0, 1.0])
def test_equal_ratings_are_all_likes(rating):
    assert interest(from_table([[rating] * 4]), 0.0)(np.array([rating])) == 1


def test_the_smallest_count_still_shows_interest():
    plays = from_table([[1, 2, 2, 3, 900]])
    assert are_counts(plays) and not are_counts(from_table([range(101)]))
    np.testing.assert_allclose(interest(plays, 0.0)(np.array([1, 900])), [0.5, 1])


def test_totals_are_counts_whatever_their_range():
    totals = from_log([(0, 0, 1, None), (0, 1, 2, None)])
    np.testing.assert_allclose(interest(totals, 0.0)(totals.values), [0.5, 1])


def test_a_continuous_scale_is_cut_into_equally_full_levels():
    assert np.bincount(levels_of(np.linspace(-10, 10, 101), 4)[1]).tolist() == [25, 25, 25, 26]
