import numpy as np
import pytest

from recsql.algorithms import build, spec_of, train
from recsql.errors import InputError
from tests.datasets import from_table
from tests.planted import clubs, distance, fitted_table, low_rank, share_in_club, table_of

TABLE = from_table([[5, 3, None], [4, None, 2], [None, 1, 3]])


def test_given_weights_mix_predictions_about_the_mean():
    found = fitted_table("blend:models=item-mean+user-mean,weights=0.5+0.25", TABLE)
    assert found[0, 2] == pytest.approx(3 + 0.5 * (2.5 - 3) + 0.25 * (4 - 3))


def test_for_ranking_each_member_is_divided_by_its_deviation():
    ratings = from_table([[1, None, None], [1, 1, 1], [1, 1, 1], [1, 1, None], [1, 1, None]])
    # Unrated items have counts (4, 2), (2) and (2): about each user's mean, 1, -1, 0 and 0.
    found = fitted_table("blend:models=popular,weights=3", ratings)
    np.testing.assert_allclose(found[0], 3 * np.array([5, 4, 2]) / np.sqrt(0.5))


def test_fitted_weights_favor_the_better_predictor():
    model = train(build("blend:models=item-mean+mf"), low_rank()[0])
    assert model.members[-1].item_factors.size
    assert model.weights[-1] > 0.85 > 0.15 > sum(model.weights[:-1])


def test_fitted_weights_favor_the_better_ranker():
    ratings, same = clubs()
    model = train(build("blend:models=popular+ease"), ratings)
    assert not model.predicts_ratings
    assert share_in_club(model, ratings, same, range(200)) > 0.95


def test_nested_blends_are_flattened():
    spec = "blend:models=blend(models=item-mean+user-mean,weights=0.5+0.25)+bias,weights=0.4+0.6"
    model = train(build(spec), TABLE)
    flat = fitted_table("blend:models=item-mean+user-mean+bias,weights=0.2+0.1+0.6", TABLE)
    assert len(model.members) == 3
    np.testing.assert_allclose(table_of(model, TABLE), flat)
    assert build(spec_of(build(spec))) == build(spec)


def test_an_ordinal_member_is_put_on_the_scale_of_the_ratings():
    ratings, truth = low_rank()
    assert distance(fitted_table("blend:models=ordrec,weights=1", ratings), truth) < 0.35


@pytest.mark.parametrize("settings", ["weights=1", "weights=0+0", "weights=1+-1", "models="])
def test_weights_must_suit_the_members(settings):
    with pytest.raises(InputError, match="blend"):
        build(f"blend:{settings}")
