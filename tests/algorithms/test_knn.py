"""The neighbor algorithms, against hand arithmetic and similarities worked out pair by pair."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr

from recsql.algorithms import build, train
from recsql.core.scoring import Scorer
from recsql.errors import InputError
from recsql.fitting import neighbor_search
from tests.datasets import DATASETS, as_ratings, from_table, random_table


def similarity(name, table, a, b, shrinkage):
    """Of two columns of the table."""
    if name == "adjusted-cosine":
        table = np.ma.masked_invalid(table).anom(axis=1).filled(np.nan)
    x, y = table[:, a], table[:, b]
    both = ~np.isnan(x + y)
    n = both.sum()
    if name == "pearson":
        varied = n > 1 and np.ptp(x[both]) and np.ptp(y[both])
        return pearsonr(x[both], y[both])[0] * (n - 1) / (n - 1 + shrinkage) if varied else 0
    if not n:
        return 0
    if name == "msd":
        plain = 1 / (1 + np.mean((x - y)[both] ** 2))
    elif name == "jaccard":
        plain = n / np.sum(~np.isnan(x) | ~np.isnan(y))
    else:
        plain = np.nansum(x * y) / (np.sqrt(np.nansum(x * x) * np.nansum(y * y)) or 1)
    return plain * n / (n + shrinkage)


def weights_of(model):
    size = len(model.starts) - 1
    dense = np.zeros((size, size))
    dense[np.repeat(np.arange(size), np.diff(model.starts)), model.columns] = model.weights
    return dense


def score(spec, table, user, item):
    ratings = from_table(table)
    return Scorer(train(build(spec), ratings), ratings).pairs([user], [item])[0]


@pytest.mark.parametrize("name", ["cosine", "adjusted-cosine", "pearson", "msd", "jaccard"])
@given(seed=st.integers(0, 999), k=st.integers(1, 9), by_user=st.booleans())
def test_the_k_strongest_positive_similarities_are_kept(name, seed, k, by_user):
    table = random_table(seed)
    settings = {"k": k, "similarity": name, "shrinkage": 2}
    model = train(build("user-knn" if by_user else "item-knn", settings), from_table(table))
    table, kept = table.T if by_user else table, weights_of(model)
    for a in range(len(kept)):
        true = np.array([(a != b) * similarity(name, table, a, b, 2) for b in range(len(kept))])
        np.testing.assert_allclose(kept[a][kept[a] > 0], true[kept[a] > 0])
        np.testing.assert_allclose(np.sort(kept[a][kept[a] > 0]), np.sort(true[true > 1e-9])[-k:])
        assert (np.diff(model.columns[model.starts[a] : model.starts[a + 1]]) > 0).all()


def test_item_knn_adds_the_weighted_residual_to_the_bias_prediction():
    # The mean is 4 and both items average 4. User 2's bias is 1/6, which leaves 5/6 of their 5.
    table = [[4, 5], [3, 3], [5, None]]
    spec = "item-knn:similarity=jaccard,shrinkage=0,base_weight=1"
    assert score(spec, table, 2, 1) == pytest.approx(4 + 1 / 6 + (2 / 3 * 5 / 6) / (1 + 2 / 3))


def test_item_knn_sums_cosines_on_likes():
    table = [[1, 1, 1], [1, None, 1], [1, 1, None]]
    assert score("item-knn:shrinkage=0", table, 2, 2) == pytest.approx(2 / np.sqrt(6) + 1 / 2)


def test_user_knn_uses_only_users_who_agree():
    # User 1 agrees perfectly and rates the last item 2 above their mean; user 2 disagrees.
    table = [[1, 3, None], [1, 2, 4.5], [5, 1, 1]]
    assert score("user-knn:shrinkage=0,base_weight=0", table, 0, 2) == pytest.approx(2 + 2)
    assert score("user-knn:shrinkage=1,base_weight=0.5", table, 0, 2) == pytest.approx(2 + 1)


def test_furthest_mirrors_the_rating_of_the_opposite_item():
    table = [[5, 1, 5], [1, 5, 1], [2, None, None]]
    spec = "furthest:similarity=pearson,base_weight=0"
    assert score(spec, table, 2, 1) == pytest.approx(1 + 5 - 2)
    assert np.isnan(score(spec, table, 2, 2))


def test_slope_one_matches_the_textbook_example():
    table = [[5, 3, 2], [3, 4, None], [None, 2, 5]]
    assert score("slope-one", table, 2, 0) == pytest.approx((2 * 2.5 + 1 * 8) / 3)
    assert score("slope-one:k=1", table, 2, 0) == pytest.approx(2.5)


@pytest.mark.parametrize("spec", ["item-knn", "user-knn"])
def test_auto_mode_predicts_opinions_and_ranks_the_rest(spec):
    predicts = {
        data: train(build(spec), as_ratings(DATASETS[data])).predicts_ratings
        for data in ["stars", "signed", "thumbs", "like-only", "play-counts"]
    }
    assert [data for data in predicts if predicts[data]] == ["stars", "signed", "thumbs"]


def test_finding_no_neighbor_is_an_error():
    with pytest.raises(InputError, match="No two items are alike"):
        train(build("item-knn"), from_table([[1, None], [None, 5]]))


def test_rounding_error_makes_no_neighbors():
    with pytest.raises(InputError, match="No two items are alike"):
        train(build("item-knn:mode=rating"), from_table(np.full((4, 3), 0.1)))


def test_a_k_that_would_exhaust_memory_is_refused():
    with pytest.raises(InputError, match="Set k to 5000 or less"):
        train(build("user-knn:k=20000"), from_table(np.ones((20_000, 1))))


def test_small_blocks_give_the_same_neighbors(monkeypatch):
    ratings = from_table(random_table(1))
    whole = weights_of(train(build("item-knn:k=3"), ratings))
    monkeypatch.setattr(neighbor_search, "BLOCK", 10)
    np.testing.assert_array_equal(weights_of(train(build("item-knn:k=3"), ratings)), whole)


def test_past_the_limit_on_work_only_the_most_active_users_are_neighbors(monkeypatch):
    # Comparing everyone with user 1 takes 3 + 3 + 1 terms, and with either other user 6 more.
    ratings = from_table([[1, 1, None], [1, 1, 1], [1, 1, None]])
    monkeypatch.setattr(neighbor_search, "_TERMS", 10)
    monkeypatch.setattr(neighbor_search, "_TERMS_A_RATING", 0)
    assert train(build("user-knn"), ratings).columns.tolist() == [1, 1]
