"""Specs, settings and the checks around training."""

import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.algorithms import build, spec_of, train
from recsql.algorithms.bias import Bias
from recsql.algorithms.item_knn import ItemKnn
from recsql.algorithms.popular import Popular
from recsql.errors import RecsqlError
from tests.datasets import from_table

RATINGS = from_table([[1, 2], [3, None]])


def test_settings_are_typed_and_override_the_spec():
    algorithm = build("item-knn:k=20, similarity=Cosine", {"k": "7", "base-weight": 1})
    assert algorithm == ItemKnn(k=7, similarity="cosine", base_weight=1.0)
    assert spec_of(algorithm, full=False) == "item-knn:k=7,similarity=cosine,base_weight=1"
    assert spec_of(Bias()) == "bias:damping=5"


@pytest.mark.parametrize(
    "setting",
    ["kk=3", "k=0", "k=2.5", "k=", "k=many", "mode=sum", "shrinkage=-1", "shrinkage=nan"],
)
def test_a_bad_setting_lists_the_valid_ones(setting):
    with pytest.raises(RecsqlError, match=r"k \(a whole number, at least 1 .*rating or ranking"):
        build(f"item-knn:{setting}")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("knn", "Choose from: distance, popular"),
        ("popular:k=1", "takes no settings"),
        ("bias:5", "KEY=VALUE"),
    ],
)
def test_a_bad_spec_says_how_to_mend_it(spec, message):
    with pytest.raises(RecsqlError, match=message):
        build(spec)


def test_a_stored_name_wins_over_the_bare_algorithm_name():
    stored = {"bias": "bias:damping=2", "mine": "item-knn:k=3", "plain": "bias"}
    assert build("bias", stored=stored) == Bias(2.0)
    assert build("plain", stored=stored) == Bias()
    assert build("mine", {"mode": "ranking"}, stored) == ItemKnn(k=3, mode="ranking")
    assert build("mine:shrinkage=1", stored=stored) == ItemKnn(k=3, shrinkage=1.0)


@pytest.mark.parametrize(
    "models",
    ["item-knn(k=3,mode=ranking)+popular", "mine, popular", ["mine", Popular()]],
)
def test_a_blend_names_its_members_in_several_ways(models):
    stored = {"mine": "item-knn:k=3,mode=ranking"}
    blend = build("blend:weights=0.7+0.3", {"models": models}, stored)
    assert (blend.models, blend.weights) == ((ItemKnn(k=3, mode="ranking"), Popular()), (0.7, 0.3))
    assert build(spec_of(blend, full=False), stored={"popular": "bias"}) == blend


@given(st.floats(1e-300, 1e300), st.floats(1e-300, 1e300))
def test_numbers_survive_being_written_as_a_spec(damping, weight):
    blend = build("blend", {"models": [Bias(damping), "popular"], "weights": [weight, 1]})
    assert build(spec_of(blend)) == blend


def test_the_registry_loads_without_numpy():
    code = "import sys, recsql.algorithms; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_training_needs_ratings_and_a_valid_seed():
    with pytest.raises(RecsqlError, match="no ratings"):
        train(Bias(), RATINGS.select(np.zeros(3, bool)))
    with pytest.raises(RecsqlError, match="seed"):
        train(Bias(), RATINGS, seed=-1)


@pytest.mark.parametrize(
    "damage",
    [
        {"mean": np.nan},
        {"item_bias": np.array([0, np.inf])},
        {"item_bias": np.full(2, np.nan)},
        {"user_factors": np.array([[0], [np.nan]])},
    ],
)
def test_a_model_that_is_not_finite_is_refused(damage):
    @dataclass(frozen=True)
    class Diverging:
        def fit(self, ratings, seed, progress):
            return replace(Bias().fit(ratings), **damage)

    with pytest.raises(RecsqlError, match="diverged"):
        train(Diverging(), RATINGS)
