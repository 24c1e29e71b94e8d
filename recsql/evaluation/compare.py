"""Trains algorithms on the same splits and measures each in every way."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from time import perf_counter
from typing import Any, get_args

import numpy as np

from recsql.algorithms import Algorithm, build, train
from recsql.core.dataset import Dataset
from recsql.core.scoring import Scorer
from recsql.core.shapes import Model
from recsql.core.trend import now
from recsql.errors import InputError, RecsqlError
from recsql.evaluation.close_ups import examples, weeks
from recsql.evaluation.jobs import JobSplit, required_split
from recsql.evaluation.plan import DEFAULT_FOLDS, Plan
from recsql.evaluation.prediction import correlations, coverage_of_all, errors
from recsql.evaluation.ranking import Judged
from recsql.evaluation.results import Evaluation, Gain, Liked
from recsql.evaluation.roc import roc
from recsql.evaluation.shown import AS_RANKED, Shown
from recsql.evaluation.splits import Split
from recsql.evaluation.variety import variety
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import option
from recsql.rows import Job

_LONGEST_LIST = 1000


def baselines(
    ratings: Dataset, repeats: bool = False, predictor: bool = True
) -> dict[str, Algorithm]:
    """What any model has to beat on this data, by name. The `predictor` is that of ratings."""
    lists = ["popular"] if now(ratings) is None else ["popular", "trending"]
    found = {name: build(name, {"repeats": repeats}) for name in lists}
    return found | {"bias": build("bias")} if predictor else found


def evaluate(
    algorithms: Mapping[str, Algorithm],
    ratings: Dataset,
    *,
    job: Job = "ranking",
    k: int = 10,
    liked: Liked | None = None,
    gain: Gain = "binary",
    shown: Shown = AS_RANKED,
    seed: int = 0,
    progress: Progress = silent,
    **split_options: Any,
) -> list[Evaluation]:
    """An evaluation for each named algorithm, in order. `split_options` are the fields of `Plan`.

    Where the default split follows time, the errors of predicted stars come from random folds.
    """
    check_job(job, "job")
    check_measures(k, liked, gain)
    asked = Plan(**split_options)
    if job != "ranking" and job != "rating":  # noqa: PLR1714, since this narrows the type
        if shown != AS_RANKED:
            raise InputError(
                f"{option('fallback')} and {option('max_per_tag')} are judged only for ranking. "
                "Leave them out."
            )
        return _evaluate_on(
            required_split(job, ratings, asked, seed), algorithms, k, seed, progress
        )
    plan = asked.settled(ratings, job, liked, seed)
    found: dict[str, list[dict[str, Any]]] = {name: [] for name in algorithms}

    def trained(names: list[str], plan: Plan) -> Iterator[tuple[str, Split, Model, float]]:
        steps = plan.rounds * len(names)
        for fold, split in enumerate(plan.splits(ratings, liked, seed)):
            for done, name in enumerate(names, fold * len(names)):
                progress("Evaluating", done, steps)
                yield name, split, *_timed_fit(name, algorithms[name], split.train, seed, progress)
        progress("Evaluating", steps, steps)

    description = ""
    for name, split, model, seconds in trained([*algorithms], plan):
        found[name].append({"fit_seconds": seconds} | measure(model, split, k, gain, shown))
        description = split.description
    predictors = [name for name in algorithms if "rmse" in found[name][0]]
    if predictors and asked.is_default and plan.follows_time and not ratings.totalled:
        for name in predictors:
            del found[name][0]["rmse"], found[name][0]["mae"]
        for name, split, model, _ in trained(
            predictors, Plan(folds=min(DEFAULT_FOLDS, len(ratings)))
        ):
            found[name].append(errors(Scorer(model, split.train), split))
        description += f"; for rating errors, {split.description}"
    return [Evaluation.of(name, k, description, figures) for name, figures in found.items()]


def _evaluate_on(
    split: JobSplit, algorithms: Mapping[str, Algorithm], k: int, seed: int, progress: Progress
) -> list[Evaluation]:
    found: list[Evaluation] = []
    for name, algorithm in algorithms.items():
        progress("Evaluating", len(found), len(algorithms))
        model, seconds = _timed_fit(name, algorithm, split.train, seed, progress)
        figures = {"fit_seconds": seconds} | split.figures(model, k)
        found.append(Evaluation.of(name, k, split.description, [figures]))
    return found


def _timed_fit(
    name: str, algorithm: Algorithm, ratings: Dataset, seed: int, progress: Progress
) -> tuple[Model, float]:
    start = perf_counter()
    try:
        return train(algorithm, ratings, seed, progress), perf_counter() - start
    except RecsqlError as error:
        raise type(error)(f"Cannot evaluate {name}. {error}") from error


def measure(
    model: Model, split: Split, k: int, gain: Gain, shown: Shown = AS_RANKED
) -> dict[str, Any]:
    """Every figure that is defined for a model trained on `split.train`."""
    scorer = Scorer(model, split.train)
    scores = scorer.pairs(split.test.users, split.test.items)
    judged = Judged.marking(shown.lists(scorer, split, k), split, k)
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
        figures |= {"weeks": weeks(judged), "examples": examples(judged)}
    return figures


def check_job(job: str, keyword: str) -> None:
    if job not in get_args(Job):
        jobs = ", ".join(get_args(Job))
        raise InputError(f"{option(keyword, job)} is not a job. Give one of: {jobs}.")


def check_measures(k: int, liked: Liked | None, gain: Gain) -> None:
    if not 1 <= k <= _LONGEST_LIST:
        raise InputError(f"{option('k', k)} is not a list length. Give 1 to {_LONGEST_LIST:,}.")
    if liked not in (None, "any") and not (isinstance(liked, Real) and math.isfinite(liked)):
        raise InputError(f"{option('liked', liked)} is not a rating. Give one, or any.")
    if gain not in get_args(Gain):
        raise InputError(f"{option('gain', gain)} is not a kind of gain. Give binary or rating.")
