import numpy as np

from tests.datasets import from_table
from tests.planted import fitted_table


def test_one_topic_is_the_posterior_mean_of_the_item_counts():
    ratings = from_table([[1, 1, None], [1, None, 1], [1, None, 1]])
    found = fitted_table("lda:factors=1,item_prior=1", ratings)
    np.testing.assert_allclose(found, [[4 / 9, 2 / 9, 3 / 9]] * 3, rtol=1e-5)


def test_two_separate_groups_become_two_topics():
    liked = np.kron(np.eye(2), np.ones((10, 5)))
    ratings = from_table(np.where(liked, 1, np.nan))
    found = fitted_table("lda:factors=2,user_prior=0.1,item_prior=0.1", ratings)
    # A user has 5 words in their own topic, and a topic 10 of each of its 5 items.
    own, other = np.array([5.1, 0.1]) / 5.2, np.array([10.1, 0.1]) / 51
    np.testing.assert_allclose(found, np.where(liked, own @ other, own @ other[::-1]), rtol=1e-3)
