"""Specs, and the checks around training."""

import subprocess
import sys
from dataclasses import dataclass, replace
from pkgutil import iter_modules

import numpy as np
import pytest

from recsql import algorithms
from recsql.algorithms import ALGORITHMS, build, train
from recsql.algorithms.bias import Bias
from recsql.algorithms.item_knn import ItemKnn
from recsql.errors import InputError, NotFoundError
from tests.datasets import from_table

RATINGS = from_table([[1, 2], [3, None]])


@pytest.mark.parametrize(
    ("spec", "error", "message"),
    [
        ("knn", NotFoundError, "Choose from: distance, affinity, popular"),
        ("global-mean:k=1", InputError, "takes no settings"),
        ("bias:5", InputError, "KEY=VALUE"),
    ],
)
def test_a_bad_spec_says_how_to_mend_it(spec, error, message):
    with pytest.raises(error, match=message):
        build(spec)


def test_a_stored_name_wins_over_the_bare_algorithm_name():
    stored = {"bias": "bias:damping=2", "mine": "item-knn:k=3", "plain": "bias"}
    assert build("bias", stored=stored) == Bias(2.0)
    assert build("plain", stored=stored) == Bias()
    assert build("mine", {"mode": "ranking"}, stored) == ItemKnn(k=3, mode="ranking")
    assert build("mine:shrinkage=1", stored=stored) == ItemKnn(k=3, shrinkage=1.0)


def test_the_registry_loads_without_numpy():
    code = "import sys, recsql.algorithms; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_training_needs_ratings_and_a_valid_seed():
    with pytest.raises(InputError, match="no ratings"):
        train(Bias(), RATINGS.select(np.zeros(3, bool)))
    with pytest.raises(InputError, match="seed"):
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

    with pytest.raises(InputError, match="diverged"):
        train(Diverging(), RATINGS)


def test_the_folder_holds_a_file_for_each_algorithm_and_no_other():
    modules = {module.name for module in iter_modules(algorithms.__path__)}
    assert modules == {name.replace("-", "_") for name in ALGORITHMS}
