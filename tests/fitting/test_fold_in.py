import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.algorithms import build, train
from recsql.core.shapes import Grading
from recsql.fitting.fold_in import Learned, ranking_model, rating_model
from tests.datasets import from_table, random_table
from tests.planted import clubs, distance, low_rank, share_in_club, table_of


@given(st.integers(0, 1000), st.integers(1, 12), st.sampled_from([rating_model, ranking_model]))
def test_rotation_keeps_every_trained_score_and_denominators_positive(seed, factors, finish):
    rng, ratings = np.random.default_rng(seed), from_table(random_table(seed, density=0.9))
    users, items = rng.normal(size=(9, factors)), rng.normal(size=(8, factors))
    user_bias, item_bias = rng.normal(size=9), rng.normal(size=8)
    model = finish(ratings, Learned(users, items, user_bias, item_bias, 3.0), Grading())
    expected = 3 + user_bias[:, None] + item_bias + users @ items.T
    np.testing.assert_allclose(table_of(model, ratings), expected, atol=1e-6)
    assert (model.ridge > 0).all() and (model.spread > 0).all()


@pytest.mark.parametrize("name", ["svd", "mf", "bayes-mf"])
def test_late_users_get_predictions_far_better_than_the_baseline(name):
    ratings, truth = low_rank(density=0.8)
    early = ratings.select(ratings.users >= 30)
    model, baseline = train(build(f"{name}:factors=2"), early), train(build("bias"), early)
    assert model.trained.tolist() == [False] * 30 + [True] * 120
    errors = [distance(table_of(one, ratings)[:30], truth[:30]) for one in (model, baseline)]
    assert errors[0] < 0.4 * errors[1]


@pytest.mark.parametrize("name", ["als", "bpr", "listrank", "plsi", "lda"])
def test_trained_and_late_users_get_lists_from_their_own_club(name):
    ratings, same = clubs()
    early = ratings.select((ratings.users >= 40) & (ratings.items > 0))
    model = train(build(f"{name}:factors=8"), early)
    assert np.isnan(model.item_bias).tolist() == [True] + [False] * 79
    assert share_in_club(model, ratings, same, range(40, 200)) > 0.9
    assert share_in_club(model, ratings, same, range(40)) > 0.9
