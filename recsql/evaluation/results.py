"""What an evaluation finds for one model, and what each figure means."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median_low, stdev
from typing import Any, Literal, NamedTuple

Liked = float | Literal["any"]
Goal = Literal["ranking", "rating"]
Gain = Literal["binary", "rating"]

METRICS: Mapping[str, str] = {
    "coverage": "The share of the test ratings for which the model has a score of its own.",
    "coverage_all": "The share of all pairs of a user and an item for which it has a score.",
    "mae": "How far a predicted rating is from the real one, on average. Lower is better.",
    "rmse": "The typical error of a predicted rating, with big misses counting extra. "
    "Lower is better.",
    "spearman": "How well scores put each user's test items in the order of their ratings, "
    "from -1 to 1.",
    "pearson": "How closely each user's scores rise and fall with their ratings, from -1 to 1.",
    "dcg": "Credit for each relevant item in a list, with more for those near the top.",
    "ndcg": "How near a list comes to having the relevant items at its top, from 0 to 1.",
    "tp": "Relevant items that were listed, over all users.",
    "fp": "Listed items that are not known to be relevant.",
    "fn": "Relevant items that were not listed.",
    "tn": "Candidates that are not relevant and were not listed.",
    "precision": "The share of the places in a list that hold a relevant item.",
    "recall": "The share of a user's relevant items that made the list.",
    "f1": "One figure that is high only if precision and recall both are.",
    "auc": "The chance that a relevant item outranks one that is not. Guessing gives 0.5.",
    "fallout": "The share of the places in a list that hold an item the user is known to dislike. "
    "Lower is better.",
    "map": "Precision, taken at each relevant item in the list and averaged.",
    "mrr": "How soon the first relevant item comes: 1 for first place, 1/2 for second, and so on.",
    "catalog": "The share of the items that appear in anyone's list.",
    "novelty": "How little known the listed items are. One more means half as many raters.",
    "diversity": "How different the audiences of the items in one list are, from 0 to 1.",
}

CART_METRICS = ("one_item_recall", "commonest")
_CURVES = ("roc_curve", "precision_curve", "recall_curve")


class Week(NamedTuple):
    """How the lists made at a cut did in one week after it, or in several of a long period."""

    start: float  # Unix seconds
    users: int
    ndcg: float


class Example(NamedTuple):
    """One user's list beside what they did, as user and item numbers."""

    user: int
    history: tuple[int, ...]  # in training, the latest first
    relevant: tuple[int, ...]
    listed: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One model's metrics, as means over the folds. None is a metric that is not defined."""

    model: str
    coverage: float | None
    coverage_all: float | None
    mae: float | None
    rmse: float | None
    spearman: float | None
    pearson: float | None
    dcg: float | None
    ndcg: float | None
    tp: float | None
    fp: float | None
    fn: float | None
    tn: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    fallout: float | None
    map: float | None
    mrr: float | None
    catalog: float | None
    novelty: float | None
    diversity: float | None
    users: int  # with a relevant test item, in a fold
    cold_users: int  # those of them with no training rating
    fit_seconds: float
    liked: Liked
    k: int
    folds: int  # on which lists were judged
    split: str  # what was hidden, in words
    spread: Mapping[str, float]  # standard deviation of each metric that two folds define
    roc_curve: tuple[float, ...] = field(repr=False)  # at roc.FALSE_POSITIVE_RATES
    precision_curve: tuple[float, ...] = field(repr=False)  # of the top 1, 2, ... k
    recall_curve: tuple[float, ...] = field(repr=False)
    weeks: tuple[Week, ...] = field(repr=False)  # only of a split by date
    examples: tuple[Example, ...] = field(repr=False)  # the same users for every model
    # Only of the cart job, for carts cut down to one item:
    one_item_recall: float | None = None
    commonest: float | None = None  # the share of their lists that hold the most listed item

    @classmethod
    def of(cls, model: str, k: int, split: str, folds: Sequence[Mapping[str, Any]]) -> Evaluation:
        """Sum up each fold's figures. A fold leaves out those that it does not define."""

        def each(key: str) -> list[Any]:
            return [fold[key] for fold in folds if key in fold]

        metrics = {key: [float(x) for x in each(key) if math.isfinite(x)] for key in METRICS}
        figures: dict[str, Any] = {key: fmean(xs) if xs else None for key, xs in metrics.items()}
        figures |= {key: folds[0].get(key) for key in CART_METRICS}
        for key in _CURVES:
            figures[key] = tuple(fmean(point) for point in zip(*each(key), strict=True))
        return cls(
            model=model,
            users=round(fmean(each("users"))),
            cold_users=round(fmean(each("cold_users"))),
            fit_seconds=fmean(each("fit_seconds")),
            liked=median_low(each("liked")),
            k=k,
            folds=len(each("users")),
            split=split,
            weeks=folds[0].get("weeks", ()),
            examples=folds[0].get("examples", ()),
            spread={key: stdev(xs) for key, xs in metrics.items() if len(xs) > 1},
            **figures,
        )

    def row(self) -> dict[str, str | float | None]:
        """Everything but the curves, flat. The spread of `rmse` is `rmse_sd`, and so on."""
        keys = ("model", *METRICS, "users", "cold_users", "fit_seconds", "liked", "k", "folds")
        spread = {f"{key}_sd": self.spread.get(key) for key in METRICS}
        cart = CART_METRICS if self.commonest is not None else ()
        return {key: getattr(self, key) for key in (*keys, *cart, "split")} | spread
