import numpy as np
import pytest

from recsql.fitting.grades import are_counts, interest, levels_of


def test_grades_follow_the_middle_rank_of_each_level():
    grading = interest(np.array([1.0, 1, 2, 2, 2, 2, 5, 5, 5, 5]), 0.0)  # ranks 1, 4 and 8
    np.testing.assert_allclose(
        grading(np.array([-9.0, 1, 2, 3, 5, 99])), [0, 0, 3 / 7, 3 / 7, 1, 1]
    )


@pytest.mark.parametrize("rating", [0.0, -3.0, 1.0])
def test_equal_ratings_are_all_likes(rating):
    assert interest(np.full(4, rating), 0.0)(np.array([rating])) == 1


def test_the_smallest_count_still_shows_interest():
    plays = np.array([1.0, 2, 2, 3, 900])
    assert are_counts(plays) and not are_counts(np.arange(101.0))
    np.testing.assert_allclose(interest(plays, 0.0)(plays[[0, -1]]), [0.5, 1])


def test_a_continuous_scale_is_cut_into_equally_full_levels():
    assert np.bincount(levels_of(np.linspace(-10, 10, 101), 4)[1]).tolist() == [25, 25, 25, 26]
