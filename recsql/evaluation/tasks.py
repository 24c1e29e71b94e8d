"""What a search needs to know of a job: what to try, how to judge it, and what may win."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from recsql.algorithms import Algorithm, name_of
from recsql.algorithms.blend import Blend, fitted_weights
from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats
from recsql.core.scoring import Scorer
from recsql.core.shapes import Model
from recsql.errors import InputError
from recsql.evaluation import tune_space as space
from recsql.evaluation.compare import baselines
from recsql.evaluation.jobs import JobSplit
from recsql.evaluation.jobs.carts import CartSplit, commonest_share
from recsql.evaluation.jobs.job_split import VisitorSplit
from recsql.evaluation.objectives import Estimate, error_of_mean, estimate_ndcg, estimate_rmse
from recsql.evaluation.plan import Plan
from recsql.evaluation.results import Goal
from recsql.evaluation.splits import Split
from recsql.fitting.blend_weights import ranking_weights, score_deviation

# Their lists depend on the random numbers of a training, so much of a top ten changes each time.
_UNSTEADY = ("bpr", "listrank", "mf", "plsi", "lda")
_COMMONEST = 0.2  # the largest share of one-item carts that one item may be shown to
_CART_LIST = 10  # the length of the lists in which that share is counted
_TIMES_EVEN = 5  # in a small catalogue, the limit is this many times an even share


class Task(ABC):
    """A search has a round for each training part. Periods come latest first."""

    metric: str
    label: str  # of its progress
    trains: list[Dataset]
    has_periods: bool
    baselines: list[Algorithm]
    starts: list[Algorithm]
    trials: int

    @abstractmethod
    def settings(self, algorithm: Algorithm) -> list[str]:
        """Those that are worth varying, the weightiest first."""

    @abstractmethod
    def estimate(self, algorithm: Algorithm, model: Model, round_: int) -> Estimate | None:
        """The figure of its model for a round. An `InputError` disqualifies it."""

    @abstractmethod
    def weights(self, models: Sequence[Model], round_: int) -> Floats:
        """The best weights for a blend of these models."""

    @abstractmethod
    def may_blend(self, algorithm: Algorithm) -> bool: ...

    def may_win(self, algorithm: Algorithm) -> bool:
        return True

    def is_steady(self, algorithm: Algorithm) -> bool:
        """Whether training it again on much the same data gives much the same lists."""
        members = algorithm.models if isinstance(algorithm, Blend) else [algorithm]
        return self.metric == "rmse" or not any(name_of(one) in _UNSTEADY for one in members)


class UserTask(Task):
    """The `ranking` and `rating` jobs, which are judged on users' hidden ratings."""

    def __init__(
        self, goal: Goal, splits: list[Split], plan: Plan, k: int, trials: int, ratings: Dataset
    ) -> None:
        self.splits, self.plan, self.k, self.trials = splits, plan, k, trials
        self.predicts = goal == "rating"
        self.metric, self.label = "rmse" if self.predicts else "ndcg", "Tuning"
        self.trains = [split.train for split in splits]
        self.has_periods = plan.cut is not None
        self.baselines = [*baselines(self.trains[0], plan.repeats).values()]
        self.starts = space.starts(goal, plan, ratings)

    def settings(self, algorithm: Algorithm) -> list[str]:
        return space.settings_to_vary(algorithm, self.trains[0], self.plan)

    def estimate(self, algorithm: Algorithm, model: Model, round_: int) -> Estimate | None:
        split = self.splits[round_]
        return estimate_rmse(model, split) if self.predicts else estimate_ndcg(model, split, self.k)

    def weights(self, models: Sequence[Model], round_: int) -> Floats:
        split = self.splits[round_]
        hits = replace(split.relevant, values=np.ones(len(split.relevant)))
        target = split.test if self.predicts else hits
        return fitted_weights(models, split.train, target, self.predicts)

    def may_blend(self, algorithm: Algorithm) -> bool:
        """A mean total says nothing of taste."""
        return self.predicts or not self.trains[0].totalled or name_of(algorithm) != "bias"


class LogTask(Task):
    """The `cart`, `next` and `again` jobs. Their baselines are only there to compare with."""

    has_periods = True

    def __init__(self, job: str, splits: list[JobSplit], k: int, trials: int) -> None:
        self.job, self.splits, self.k, self.trials = job, splits, k, trials
        self.metric, self.label = "ndcg", f"Tuning for {job}"
        self.trains = [split.train for split in splits]
        self.baselines = [*baselines(self.trains[0], predictor=False).values()]
        self.starts = space.job_starts(job, self.trains[0])

    def settings(self, algorithm: Algorithm) -> list[str]:
        return space.job_settings_to_vary(self.job, algorithm, self.trains[0])

    def estimate(self, algorithm: Algorithm, model: Model, round_: int) -> Estimate:
        """For carts, the mean of the figures given all the other items and given one."""
        split = self.splits[round_]
        each = split.judged(model, self.k).user_gains("binary")["ndcg"]
        if isinstance(split, CartSplit):
            judged = split.judged_on_one_item(model, self.k)
            each = (each + judged.user_gains("binary")["ndcg"]) / 2
            if self.may_win(algorithm):
                shown = judged if self.k == _CART_LIST else split.judged_on_one_item(model, 10)
                _require_variety(commonest_share(shown), split.train)
        spread = error_of_mean(each) * np.sqrt(len(each) / split.sources)
        return Estimate(float(each.mean()), float(spread), each)

    def weights(self, models: Sequence[Model], round_: int) -> Floats:
        """They are found on the visitors' scores, but a blend standardizes the users'."""
        split = self.splits[round_]
        assert isinstance(split, VisitorSplit)
        scorers = [split.scorer(model, split.requests) for model in models]
        weights = ranking_weights(scorers, split.requests.test)
        for place in np.flatnonzero(weights).tolist():
            of_users = score_deviation(Scorer(models[place], split.train))
            weights[place] *= of_users / score_deviation(scorers[place])
        return weights / (weights.sum() or 1)

    def may_blend(self, algorithm: Algorithm) -> bool:
        return isinstance(self.splits[0], VisitorSplit)

    def may_win(self, algorithm: Algorithm) -> bool:
        return algorithm not in self.baselines


def _require_variety(commonest: float, train: Dataset) -> None:
    even = _CART_LIST / np.count_nonzero(train.item_counts)
    if commonest > max(_COMMONEST, _TIMES_EVEN * float(even)):
        raise InputError(f"It shows the same item to {commonest:.0%} of one-item carts.")
