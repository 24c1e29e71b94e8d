"""What the tests of the `cart`, `next` and `again` jobs have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Floats, Indices, Mask, Ratings
from recsql.core.scoring import Lists, Scorer
from recsql.core.shapes import Blend, Factors, Model, UserWeights
from recsql.core.trend import horizon
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split

_FEWEST_SOURCES = 50  # with fewer, the choice of a winner is noise


@dataclass(frozen=True, eq=False)
class JobSplit(ABC):
    """Data to train on, and later requests with the items that their lists should hold."""

    train: Dataset
    requests: Split  # a "user" is a request: `train` holds its items, and `test` those it wants
    sources: int  # the baskets, visits or users behind the requests, which may share one
    cut: float | None  # the time that divides the parts, if there are times
    description: str  # of the test part

    @property
    def is_enough(self) -> bool:
        """Whether to choose a model for the job without being asked to."""
        return self.sources >= _FEWEST_SOURCES

    @abstractmethod
    def lists(self, model: Model, k: int) -> Lists:
        """Each request's list, as it would be served by a model trained on `train`."""

    def judged(self, model: Model, k: int) -> Judged:
        return Judged.marking(self.lists(model, k), self.requests, k)

    def figures(self, model: Model, k: int) -> dict[str, Any]:
        """The metrics of `Evaluation` that the job defines."""
        judged = self.judged(model, k)
        listed = len(np.unique(judged.lists.items))
        return {
            "liked": "any",
            "users": np.count_nonzero(self.requests.counted),
            "cold_users": 0,
            "catalog": listed / np.count_nonzero(self.train.item_counts),
            **judged.discounted_gain("binary"),
            **judged.hit_rates(),
        }


@dataclass(frozen=True, eq=False)
class VisitorSplit(JobSplit):
    """Its requests come from people whom the model has never seen."""

    repeats: ClassVar[bool]  # whether a request's own items are candidates

    def scorer(self, model: Model, requests: Split) -> Scorer:
        model = _for_strangers(model, requests.train.n_users)
        return Scorer(replace(model, repeats=self.repeats), requests.train)

    def lists(self, model: Model, k: int) -> Lists:
        return self.scorer(model, self.requests).lists(np.arange(self.requests.test.n_users), k)


def visitor_requests(train: Dataset, given: list[Indices], wanted: Indices) -> Split:
    """Requests that each give some distinct items, the latest last, and want one.

    As in serving, a given item counts once, and is later than all that the model trained on.
    """
    numbers = np.arange(len(given), dtype=np.int32)
    users, items = np.repeat(numbers, [*map(len, given)]), np.concatenate(given)
    order, size = np.lexsort((items, users)), (len(given), train.n_items)
    values = np.full(len(items), 1.0 if train.totalled else train.values.max())
    visitors = Dataset(users, items[order], values, *size, horizon() + order.astype(float))
    return Split(visitors, Ratings(numbers, wanted, np.ones(len(given)), *size), "any")


def _for_strangers(model: Any, n_users: int) -> Model:
    """The model without what it knows of its own users, and with room for so many others."""
    if isinstance(model, Blend):
        members: Any = tuple(_for_strangers(member, n_users) for member in model.members)
        return replace(model, members=members)
    if isinstance(model, UserWeights):
        return replace(model, starts=np.zeros(n_users + 1, np.int64))
    if isinstance(model, Factors):
        return replace(
            model,
            trained=np.zeros(n_users, bool),
            user_bias=np.zeros(n_users),
            user_factors=np.zeros((n_users, model.item_factors.shape[1])),
        )
    return model


def late_groups(ends: Floats, share: float, cut: float | None) -> tuple[Mask, float]:
    """Which baskets or visits end at the cut or later, and the cut.

    Without a `cut`, it is the time from which the latest `share` of them end.
    """
    if cut is None:
        cut = float(np.sort(ends)[-max(round(share * len(ends)), 1)])
    return ends >= cut, cut


def trained_on(ratings: Dataset, log: Log, cut: float) -> Dataset:
    """The data with this part of its log, and of any stars those from before the cut."""
    if ratings.totalled:
        return ratings.totalling(log)
    return replace(ratings.select(~(ratings.stamps >= cut)), log=log)
