"""Every metric against a case worked by hand, and against scikit-learn or SciPy."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from math import log2, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from scipy.stats import pearsonr, spearmanr
from sklearn import metrics

from recsql.algorithms import build, train
from recsql.algorithms.bias import Bias
from recsql.core.scoring import Scorer
from recsql.errors import InputError
from recsql.evaluation import METRICS, evaluate, objectives
from recsql.evaluation.roc import FALSE_POSITIVE_RATES
from recsql.evaluation.splits import Split, k_fold
from tests.datasets import from_table, random_table

_ = None
# The item means are 5, 4, 3, 2, 1 and none. User 3 has no training rating.
TRAIN = [[5, _, _, _, _, _], [_, 4, _, _, 1, _], [5, 4, 3, 2, 1, _], [_, _, _, _, _, _]]
TEST = [[_, 2, 5, _, 4, _], [4, _, _, _, _, 5], [_, _, _, _, _, _], [5, _, _, _, _, _]]


def by_hand(spec="item-mean", **options):
    ratings = from_table(np.fmax(np.array(TRAIN, float), np.array(TEST, float)))
    test = ~np.isnan(np.array(TEST, float))[ratings.users, ratings.items]
    return evaluate({spec: build(spec)}, ratings, test=test, **{"k": 2} | options)[0]


def test_every_metric_equals_the_case_worked_by_hand():
    # User 0 is shown items 1 (disliked) and 2 (a hit), and wants 2 and 4. User 1 is shown 0 (a
    # hit) and 2, and wants 0 and 5. `bias` stands in for item 5: the mean, and user 1's bias.
    mean, second = 25 / 8, 1 / log2(3)
    user_bias = (4 + 1 - 2 * mean - (8 - 2 * mean) / 7 - (2 - 2 * mean) / 7) / 7
    misses = np.array([2, 2, 3, 1, 5 - mean - user_bias, 0])
    expected = {
        "coverage": 5 / 6,
        "coverage_all": 5 / 6,
        "mae": misses.mean(),
        "rmse": sqrt((misses**2).mean()),
        "spearman": -0.5,
        "pearson": -0.5,
        "dcg": (second + 1 + 0) / 3,
        "ndcg": (second + 1 + 0) / (1 + second) / 3,
        "tp": 2,
        "fp": 2,
        "fn": 3,
        "tn": 1 + 1 + 4,
        "precision": 1 / 3,
        "recall": 1 / 3,
        "f1": 1 / 3,
        "auc": (1 / 4 + 1 + 1 / 2) / 3,
        "fallout": 1 / 2 / 3,
        "map": (1 / 4 + 1 / 2 + 0) / 3,
        "mrr": (1 / 2 + 1 + 0) / 3,
        "catalog": 3 / 5,
        "novelty": (log2(3 / 2) + log2(3)) / 2,
        "diversity": 1 - 1 / sqrt(2),
    }
    result = by_hand()
    assert {key: getattr(result, key) for key in METRICS} == pytest.approx(expected)
    assert (result.users, result.cold_users, result.liked) == (3, 1, 4)
    assert result.precision_curve == pytest.approx((1 / 3, 1 / 3))
    assert result.recall_curve == pytest.approx((1 / 6, 1 / 3))


def test_the_roc_curve_is_the_mean_of_each_users():
    rate = FALSE_POSITIVE_RATES
    expected = (((rate >= 0.5) / 2 + (rate >= 1) / 2) + 1 + rate) / 3
    assert by_hand().roc_curve == pytest.approx(expected)


def test_gain_can_be_the_rating():
    second = 1 / log2(3)
    result = by_hand(gain="rating")
    assert result.dcg == pytest.approx((5 * second + 4) / 3)
    assert result.ndcg == pytest.approx((5 * second + 4) / (5 + 4 * second) / 3)


def test_liked_decides_what_is_relevant():
    assert (by_hand(liked="any").tp, by_hand(liked=5).tp) == (3, 1)
    nothing = by_hand(liked=6)
    assert (nothing.users, nothing.ndcg, nothing.auc) == (0, None, None)


def test_a_model_that_only_ranks_has_no_rmse():
    assert by_hand("popular").rmse is None


@pytest.mark.parametrize("options", [{"k": 0}, {"liked": "all"}, {"liked": np.nan}, {"gain": "x"}])
def test_bad_options_are_quoted_as_the_caller_wrote_them(options):
    [(name, value)] = options.items()
    with pytest.raises(InputError, match=f"^{name}={value!r} is not"):
        by_hand(**options)


def test_negative_gains_are_refused(flags):
    ratings = from_table(-random_table(0))
    with pytest.raises(InputError, match="negative.*--liked 0 or more, or --gain binary"):
        evaluate({"bias": Bias()}, ratings, gain="rating")


def per_user_oracles(scorer, split, user, k):
    """The figures that one user defines, from their dense scores."""
    train, test = split.train, split.test
    raters = train.matrix(np.ones(len(train))).toarray()
    scores, truth = scorer.scores([user])[0][0].round(9), test.matrix().toarray()[user]
    both = (truth > 0) & ~np.isnan(scores)
    if len(set(scores[both])) > 1 and len(set(truth[both])) > 1:
        yield "pearson", pearsonr(scores[both], truth[both])[0]
        yield "spearman", spearmanr(scores[both], truth[both])[0]
    relevant, candidates = truth >= split.liked, raters.any(axis=0) & (raters[user] == 0)
    if not relevant.any():
        return
    listed = scorer.lists([user], k, raters.any(axis=0)).items
    shown = np.isin(np.arange(test.n_items), listed)
    if len(set(relevant[candidates])) > 1:
        last = np.nan_to_num(scores, nan=-99)
        yield "auc", metrics.roc_auc_score(relevant[candidates], last[candidates])
    padded, ranking = np.append(relevant, [0] * k), np.append(-1.0 * ~shown, [0.0] * k)
    ranking[listed] = k - np.arange(len(listed))  # a short list ends in padding
    yield "dcg", metrics.dcg_score([padded], [ranking], k=k)
    yield "ndcg", metrics.ndcg_score([padded], [ranking], k=k)
    judged = candidates | relevant
    cells = metrics.confusion_matrix(relevant[judged], shown[judged], labels=[False, True]).ravel()
    yield from zip(["tn", "fp", "fn", "tp"], cells, strict=True)
    full = np.append(shown, np.arange(k) >= len(listed))
    rates = metrics.precision_recall_fscore_support(padded, full, average="binary")
    yield from zip(["precision", "recall", "f1"], rates[:3], strict=True)
    if len(listed) > 1:
        yield "diversity", np.mean([cosine(*raters.T[[a, b]]) for a, b in combinations(listed, 2)])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spec", ["popular", "item-mean", "item-knn:k=2", "user-knn:k=3", "als"])
def test_metrics_equal_scikit_learn_and_scipy(spec, seed):
    ratings = from_table(random_table(seed, users=14, items=25, density=0.4))
    test = k_fold(ratings, 3, seed)[0] | (ratings.items == 0)
    test[ratings.starts[1:] - 1] = False  # no cold users
    split = Split.of(ratings, test)
    scorer = Scorer(train(build(spec), split.train), split.train)
    found = [pair for user in range(14) for pair in per_user_oracles(scorer, split, user, 4)]
    (result,) = evaluate({spec: build(spec)}, ratings, test=test, k=4)
    assert len(dict(found)) == 13
    for key in dict(found):
        over_users = np.sum if key in ("tp", "fp", "fn", "tn") else np.mean
        expected = over_users([value for name, value in found if name == key])
        assert getattr(result, key) == pytest.approx(expected), key
    assert result.coverage_all == pytest.approx(np.mean(~np.isnan(scorer.scores(range(14))[0])))
    assert objectives.ndcg(scorer.model, split, k=4) == result.ndcg
    assert objectives.rmse(scorer.model, split) == result.rmse


@given(st.integers(0, 999))
def test_errors_equal_scikit_learn_after_clipping(seed):
    ratings = from_table(random_table(seed, density=0.4))
    test = k_fold(ratings, 2, seed)[0]
    split = Split.of(ratings, test)
    scores = Scorer(Bias(0).fit(split.train), split.train).pairs(split.test.users, split.test.items)
    pair = split.test.values, scores.clip(split.train.values.min(), split.train.values.max())
    (result,) = evaluate({"bias": Bias(0)}, ratings, test=test)
    assert result.mae == pytest.approx(metrics.mean_absolute_error(*pair))
    assert result.rmse == pytest.approx(metrics.root_mean_squared_error(*pair))


@pytest.mark.parametrize("spec", ["popular", "bias", "slope-one"])
@given(seed=st.integers(0, 999), users=st.integers(1, 4), items=st.integers(1, 4))
def test_tiny_data_gives_figures_in_range_or_a_refusal(spec, seed, users, items):
    try:
        (result,) = evaluate(
            {spec: build(spec)}, from_table(random_table(seed, users, items)), folds=2
        )
    except InputError:
        return
    for key in ["coverage", "coverage_all", "ndcg", "auc", "map", "catalog", "diversity"]:
        assert -1e-9 < (getattr(result, key) or 0) < 1 + 1e-9, key


def test_folds_give_their_mean_and_spread():
    ratings = from_table(random_table(0, users=20))
    each = [evaluate({"b": Bias()}, ratings, test=test)[0].rmse for test in k_fold(ratings, 5, 0)]
    row = evaluate({"b": Bias()}, ratings)[0].row()
    assert (row["model"], row["folds"]) == ("b", 5)
    assert (row["rmse"], row["rmse_sd"]) == pytest.approx((np.mean(each), np.std(each, ddof=1)))


@pytest.mark.parametrize("spec", ["bias", "item-knn", "mf", "blend"])
@pytest.mark.parametrize("options", [{"holdout": 0.3}, {"by_time": True}])
def test_changing_test_ratings_cannot_change_the_trained_model(spec, options):
    @dataclass
    class Watched:
        fits: list = field(default_factory=list)

        def fit(self, ratings, seed, progress):
            model = build(spec).fit(ratings, seed)
            self.fits.append((ratings.times, Scorer(model, ratings).scores(range(20))[0]))
            return model

    ratings, watched = from_table(random_table(0, users=20)), Watched()
    ratings = replace(ratings, times=np.random.default_rng(0).random(len(ratings)))
    (before,) = evaluate({spec: watched}, ratings, **options)
    in_training = np.isin(ratings.times, watched.fits[0][0])
    changed = replace(ratings, values=np.where(in_training, ratings.values, 9 - ratings.values))
    (after,) = evaluate({spec: watched}, changed, **options)
    np.testing.assert_array_equal(watched.fits[0][1], watched.fits[1][1])
    assert before.tp + before.fn != after.tp + after.fn
    assert before.liked == after.liked
