"""Searches algorithms, settings and blends for the model that suits some ratings best.

Every candidate trains on one part of the ratings and is judged on the rest. The search tries each
algorithm at its defaults, moves the settings of the best few while that helps, then blends.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any, get_args

import numpy as np

from recsql.algorithms import Algorithm, build, name_of, spec_of, train
from recsql.algorithms.blend import Blend, combine, fitted_weights
from recsql.core.dataset import Dataset
from recsql.core.shapes import Model
from recsql.errors import InputError, RecsqlError
from recsql.evaluation import tune_space as space
from recsql.evaluation.compare import baselines, check_measures
from recsql.evaluation.objectives import Estimate, estimate_ndcg, estimate_rmse
from recsql.evaluation.plan import Plan
from recsql.evaluation.results import Goal, Liked
from recsql.evaluation.splits import Split, default_liked
from recsql.fitting.grades import are_counts
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import option

_FINALISTS = 4  # algorithms whose settings are searched
_BLEND_SIZES = (2, 4)  # each member adds to the time of every request


@dataclass(frozen=True)
class Trial:
    """A row of the leaderboard. There is no value if it failed, or has no ratings to predict."""

    spec: str
    metric: str
    value: float | None
    seconds: float
    error: str | None
    standard_error: float | None = None  # of the value, had other users or ratings been judged
    baseline: bool = False


@dataclass(frozen=True, eq=False)
class Tuning:
    """The trials, best first, the best one's algorithm, and what they were judged on."""

    leaderboard: list[Trial]
    winner: Algorithm
    validation: Split  # the first, if there were several rounds
    liked: Liked

    @property
    def split(self) -> str:
        """What was hidden, in words."""
        return self.validation.description


def tune(
    ratings: Dataset,
    *,
    goal: Goal = "ranking",
    trials: int | None = None,
    k: int = 10,
    liked: Liked | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **split_options: Any,
) -> Tuning:
    """Find the algorithm with the best nDCG at k, or for `rating` the lowest RMSE.

    At most `trials` models are trained besides the baselines; blends of them come on top.
    On counts, such as plays, every held-out item is liked unless `liked` says otherwise.
    `split_options` are the fields of `Plan`.
    """
    if goal not in get_args(Goal):
        raise InputError(f"{option('goal', goal)} is not a goal. Give ranking or rating.")
    if trials is not None and trials < 1:
        raise InputError(f"{option('trials', trials)} would try nothing. Give 1 or more.")
    check_measures(k, liked, "binary")
    plan = Plan(**split_options).settled(ratings, goal, liked, seed)
    if liked is None:
        liked = "any" if are_counts(ratings) else default_liked(ratings)
    splits = space.validation(ratings, plan, goal, liked, seed)
    if goal == "ranking":
        splits = [split for split in splits if split.counted.any()]
    if not splits:
        raise InputError(
            f"No held-out rating reaches {liked:g}, so lists cannot be judged. "
            f"Import more ratings, or give {option('liked')} a lower rating."
        )
    trials = trials or space.default_trials(ratings, goal, plan)
    search = _Search(splits, plan, goal, k, seed, trials, progress)
    search.run(space.starts(goal, plan, ratings))
    ranked = sorted(search.tried, key=search.loss)
    if search.tried[ranked[0]].value is None:
        raise InputError(f"Every trial failed. {search.tried[build('bias')].error}")
    return Tuning([search.tried[one] for one in ranked], ranked[0], splits[0], liked)


class _Search:
    """The trials so far. Of two that tie, the earlier and so the simpler wins."""

    def __init__(
        self,
        splits: list[Split],
        plan: Plan,
        goal: Goal,
        k: int,
        seed: int,
        trials: int,
        progress: Progress,
    ) -> None:
        self.splits, self.goal, self.k, self.seed, self.progress = splits, goal, k, seed, progress
        self.ratings, self.plan = splits[0].train, plan
        self.baselines = [*baselines(self.ratings, plan.repeats).values()]
        self.limit = len(self.baselines) + trials
        self.tried: dict[Algorithm, Trial] = {}
        self.best: dict[str, tuple[Algorithm, list[Model]]] = {}  # by name, with a model a split

    def run(self, starts: list[Algorithm]) -> None:
        for algorithm in [*self.baselines, *starts][: self.limit]:
            self._train(algorithm)
        varied = [name for name in self._leaders() if self._settings(name)]
        cheap = ["trending"] if self.plan.cut is not None and "trending" in varied else []
        climbs = [self._climb(name) for name in dict.fromkeys([*varied[:_FINALISTS], *cheap])]
        while climbs and len(self.tried) < self.limit:
            climb = climbs.pop(0)
            if (candidate := next(climb, None)) is not None:
                self._train(candidate)
                climbs.append(climb)
        self._blend()
        self._report(done=self.limit + len(_BLEND_SIZES))

    def loss(self, algorithm: Algorithm) -> float:
        value = self.tried[algorithm].value
        if value is None:
            return np.inf
        return round(value if self.goal == "rating" else -value, 9)

    def _leaders(self) -> list[str]:
        return sorted(self.best, key=lambda name: self.loss(self.best[name][0]))

    def _settings(self, name: str) -> list[str]:
        return space.settings_to_vary(self.best[name][0], self.ratings, self.plan)

    def _climb(self, name: str) -> Iterator[Algorithm]:
        """Candidates that move one setting at a time, until none moves for the better."""
        settled = None
        while settled != self.best[name][0]:
            settled = self.best[name][0]
            for setting in self._settings(name):
                for upward in (True, False):
                    for rung in space.rungs(self.best[name][0], setting, upward, self.ratings):
                        if rung not in self.tried:
                            yield rung
                        if rung != self.best[name][0]:
                            break

    def _train(self, algorithm: Algorithm) -> None:
        models = self._judge(algorithm, lambda n: train(algorithm, self.splits[n].train, self.seed))
        name = name_of(algorithm)
        to_beat = self.loss(self.best[name][0]) if name in self.best else np.inf
        if self.loss(algorithm) < to_beat:
            self.best[name] = algorithm, models

    def _blend(self) -> None:
        """Weigh all the algorithms together, then try the few that count for most."""
        names = self._leaders()
        if self.goal == "ranking" and self.ratings.totalled:  # a mean total says nothing of taste
            names = [name for name in names if name != "bias"]
        if len(names) < 2:
            return
        order = np.argsort(-np.array(self._weights(names)), kind="stable")
        for size in _BLEND_SIZES:
            chosen = [names[place] for place in order[:size]]
            weights = dict(zip(chosen, self._weights(chosen), strict=True))
            used = [name for name in chosen if weights[name]]
            if len(used) > 1:
                self._try_blend(used, tuple(weights[name] for name in used))

    def _try_blend(self, names: list[str], weights: tuple[float, ...]) -> None:
        blend = Blend(tuple(self.best[name][0] for name in names), weights)
        if blend not in self.tried:
            self._judge(
                blend, lambda n: combine(self._models(names, n), weights, self.splits[n].train)
            )

    def _models(self, names: list[str], split: int) -> list[Model]:
        return [self.best[name][1][split] for name in names]

    def _weights(self, names: list[str]) -> list[float]:
        predicts, found = self.goal == "rating", []
        for n, split in enumerate(self.splits):
            hits = replace(split.relevant, values=np.ones(len(split.relevant)))
            target = split.test if predicts else hits
            found.append(fitted_weights(self._models(names, n), split.train, target, predicts))
        return np.mean(found, axis=0).round(3).tolist()

    def _judge(self, algorithm: Algorithm, model_for: Callable[[int], Model]) -> list[Model]:
        """Record a trial, and return its model for each split."""
        self._report(done=len(self.tried))
        start, models, found, error = perf_counter(), [], None, None
        try:
            models = [model_for(n) for n in range(len(self.splits))]
            found = self._measure(models)
        except RecsqlError as refusal:
            error = str(refusal)
        except MemoryError:
            error = "It ran out of memory."
        metric, spec = "rmse" if self.goal == "rating" else "ndcg", spec_of(algorithm, full=False)
        value, spread = found or (None, None)
        seconds, baseline = perf_counter() - start, algorithm in self.baselines
        self.tried[algorithm] = Trial(spec, metric, value, seconds, error, spread, baseline)
        return models

    def _measure(self, models: list[Model]) -> Estimate | None:
        """Rounds share their users, so their standard errors are averaged too, and not pooled."""
        objective = estimate_rmse if self.goal == "rating" else partial(estimate_ndcg, k=self.k)
        values = [value for value in map(objective, models, self.splits) if value is not None]
        if not np.isfinite(values).all():
            raise InputError("Its errors are too large to measure. Rescale the ratings.")
        return Estimate(*np.mean(values, axis=0).tolist()) if values else None

    def _report(self, done: int) -> None:
        self.progress("Tuning", done, self.limit + len(_BLEND_SIZES))
