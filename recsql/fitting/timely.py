"""Recency, trend and repeats: the settings that the ranking algorithms share, and their work."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Ratings
from recsql.core.shapes import Factors, Fading, ItemWeights, Model, Sequences, UserWeights
from recsql.core.trend import DAY, HALF_LIFE, activity, clock, lift
from recsql.errors import InputError
from recsql.fitting.fold_in import refit_fold_in
from recsql.fitting.settings import Bounds, Days
from recsql.messages.progress import Progress, silent

Trend = Annotated[float, Bounds(0, 4)]
Fitted = ItemWeights | UserWeights | Factors

_STEPS_A_HALVING = 4
_HALVINGS = 10  # any fainter, and a long-idle user's scores would tie at nine places


def fading_of(ratings: Dataset, half_life: float | None) -> Fading | None:
    """Steps that halve a weight for every `half_life` days of the `Clock`. None without times."""
    if half_life is None or (found := clock(ratings)) is None:
        return None
    halvings = np.arange(_HALVINGS * _STEPS_A_HALVING, -1, -1) / _STEPS_A_HALVING
    oldest = (halvings[1:] + 0.5 / _STEPS_A_HALVING) * half_life * DAY  # ages round to a step
    return Fading(np.append(-np.inf, found.times_ago(oldest)), 0.5**halvings)


def first_times(ratings: Dataset) -> Ratings:
    """The ratings, each at the time of its user's first activity on the item."""
    users, items, times = activity(ratings)
    places, rated = ratings.find(users, items)
    firsts = np.full(len(ratings), np.nan)
    np.fmin.at(firsts, places[rated], times[rated])
    size = ratings.n_users, ratings.n_items
    return Ratings(ratings.users, ratings.items, ratings.values, *size, firsts)


@dataclass(frozen=True, kw_only=True)
class Timely(ABC):
    """An algorithm that only has to `learn` from weighted ratings. At the defaults all weigh 1."""

    half_life: Days | None = None  # a rating this old counts half, in training and in a history
    trend: Trend = 0.0  # scores are multiplied by this power of the item's lift
    trend_half_life: Days = HALF_LIFE  # of the activity behind the lift
    firsts: Trend = 0.0  # and by this power of a lift that counts each user only the first time
    repeats: bool = False

    logarithmic: ClassVar[bool] = False  # such scores are multiplied by adding to them

    @abstractmethod
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Fitted:
        """The model for these ratings, each of which counts as much as its `recency`."""

    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> Fitted:
        fading = fading_of(ratings, self.half_life)
        recency = (fading or Fading())(ratings.stamps)
        # At a mean square of 1, one regularization suits every half-life.
        model = self.learn(ratings, recency / np.sqrt(np.mean(recency**2)), seed, progress)
        if model.predicts_ratings and (self.half_life or self.trend or self.firsts):
            raise InputError(
                "half_life, trend and firsts would skew predicted ratings. Set mode=ranking."
            )
        if not isinstance(model, Sequences):  # which follow the order of a history, not its age
            model = replace(model, fading=fading)
        if isinstance(model, Factors) and fading:
            model = refit_fold_in(model, ratings)
        return self._trended(replace(model, repeats=self.repeats), ratings)

    def without_trend(self) -> Self:
        return replace(self, trend=0.0, trend_half_life=HALF_LIFE, firsts=0.0)

    def with_trend(self, model: Model, ratings: Dataset) -> Model:
        """The model that `fit` gives, from the one that `without_trend` gave on these ratings."""
        assert isinstance(model, Fitted)
        return self._trended(model, ratings)

    def _trended(self, model: Fitted, ratings: Dataset) -> Fitted:
        if not (self.trend or self.firsts):
            return model
        scale = np.ones(ratings.n_items)
        if self.trend:
            scale *= lift(ratings, self.trend_half_life) ** self.trend
        if self.firsts:
            scale *= lift(first_times(ratings), self.trend_half_life) ** self.firsts
        model = self._lifted(model, scale)
        return refit_fold_in(model, ratings) if isinstance(model, Factors) else model

    def _lifted(self, model: Fitted, scale: Floats) -> Fitted:
        if isinstance(model, UserWeights):
            return replace(model, lift=scale)
        if isinstance(model, ItemWeights):
            return replace(model, weights=model.weights * scale[model.columns])
        if self.logarithmic:
            return replace(model, item_bias=model.item_bias + np.log(scale))
        return replace(model, item_factors=model.item_factors * scale[:, None])
