"""Trains algorithms on the same splits and measures each in every way."""

import math
from collections.abc import Mapping
from numbers import Real
from time import perf_counter
from typing import Any, get_args

import numpy as np

from recsql.algorithms import Algorithm, train
from recsql.core.dataset import Dataset
from recsql.core.ratings import Mask
from recsql.core.scoring import Scorer
from recsql.core.shapes import Model
from recsql.errors import InputError, RecsqlError
from recsql.evaluation.prediction import correlations, coverage_of_all, errors
from recsql.evaluation.ranking import Judged
from recsql.evaluation.results import Evaluation, Gain, Liked
from recsql.evaluation.roc import roc
from recsql.evaluation.splits import Split, held_out
from recsql.evaluation.variety import variety
from recsql.progress import Progress, silent
from recsql.remedies import option

_LONGEST_LIST = 1000


def evaluate(
    algorithms: Mapping[str, Algorithm],
    ratings: Dataset,
    *,
    test: Mask | None = None,
    folds: int | None = None,
    holdout: float | None = None,
    by_time: bool = False,
    k: int = 10,
    liked: Liked | None = None,
    gain: Gain = "binary",
    seed: int = 0,
    progress: Progress = silent,
) -> list[Evaluation]:
    """An evaluation for each named algorithm, in order.

    The test part is the ratings that `test` marks, each of some `folds` (five by default), a
    `holdout` share of each user's ratings or, with `by_time`, that share of the latest ratings.
    """
    check_measures(k, liked, gain)
    tests = held_out(ratings, test=test, folds=folds, holdout=holdout, by_time=by_time, seed=seed)
    found: dict[str, list[dict[str, Any]]] = {name: [] for name in algorithms}
    steps = len(tests) * len(algorithms)
    for fold, mask in enumerate(tests):
        split = Split.of(ratings, mask, liked)
        for done, (name, algorithm) in enumerate(algorithms.items(), fold * len(algorithms)):
            progress("Evaluating", done, steps)
            start = perf_counter()
            try:
                model = train(algorithm, split.train, seed, progress)
            except RecsqlError as error:
                raise type(error)(f"Cannot evaluate {name}. {error}") from error
            timing = {"fit_seconds": perf_counter() - start}
            found[name].append(timing | measure(model, split, k, gain))
    progress("Evaluating", steps, steps)
    return [Evaluation.of(name, k, figures) for name, figures in found.items()]


def measure(model: Model, split: Split, k: int, gain: Gain) -> dict[str, Any]:
    """Every figure that is defined for a model trained on `split.train`."""
    scorer = Scorer(model, split.train)
    scores = scorer.pairs(split.test.users, split.test.items)
    judged = Judged.of(scorer, split, k, split.test.user_counts > 0)
    figures: dict[str, Any] = {
        "liked": split.liked,
        "users": np.count_nonzero(split.counted),
        "cold_users": np.count_nonzero(split.counted & ~split.warm),
        "coverage": np.mean(~np.isnan(scores)),
        "coverage_all": coverage_of_all(scorer, split),
        "fallout": judged.fallout(),
        **correlations(split, scores),
    }
    if scorer.predicts:
        figures |= errors(scorer, split, scores)
    if split.counted.any():
        figures |= judged.discounted_gain(gain) | judged.hit_rates() | judged.confusion()
        figures |= judged.curves() | roc(scorer, split, scores)
        figures |= variety(split, judged.lists)
    return figures


def check_measures(k: int, liked: Liked | None, gain: Gain) -> None:
    if not 1 <= k <= _LONGEST_LIST:
        raise InputError(f"{option('k', k)} is not a list length. Give 1 to {_LONGEST_LIST:,}.")
    if liked not in (None, "any") and not (isinstance(liked, Real) and math.isfinite(liked)):
        raise InputError(f"{option('liked', liked)} is not a rating. Give one, or any.")
    if gain not in get_args(Gain):
        raise InputError(f"{option('gain', gain)} is not a kind of gain. Give binary or rating.")
