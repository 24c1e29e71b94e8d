"""A weighted sum of other models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from recsql.algorithms.als import Als
from recsql.algorithms.ease import Ease
from recsql.core import shapes
from recsql.core.dataset import Dataset
from recsql.core.parallel import one_blas_thread
from recsql.core.ratings import Floats, Ratings
from recsql.core.scoring import Scorer
from recsql.errors import InputError
from recsql.fitting.blend_weights import ranking_weights, rating_weights, score_deviation
from recsql.fitting.grades import interest
from recsql.fitting.settings import Algorithm, NonNegative
from recsql.messages.progress import Progress, silent

_HELD_OUT = 0.2
_FEWEST_TO_FIT = 200  # ratings; with fewer, fitted weights would be noise


@dataclass(frozen=True)
class Blend:
    """Add up the scores of several models.

    rating:   score(u, i) = mean + sum(weights[k] * (score_k(u, i) - mean))
    ranking:  score(u, i) = sum(weights[k] * score_k(u, i) / the standard deviation of score_k)

    It predicts ratings if every member does. Without `weights`, the members are first trained on
    four fifths of the ratings and weighed on the rest; on very little data they weigh the same.
    A member whose weight is 0 is left out. It repeats if it is set to or any member does, and its
    members then weigh the same unless `weights` says otherwise.
    """

    models: tuple[Algorithm, ...] = (Ease(), Als())
    weights: tuple[NonNegative, ...] = ()
    repeats: bool = False

    def __post_init__(self) -> None:
        if not self.models:
            raise InputError("A blend needs members. Set models=A+B, such as models=ease+als.")
        if self.weights and (len(self.weights) != len(self.models) or not any(self.weights)):
            raise InputError(
                f"A blend of {len(self.models)} models needs as many weights, not all 0. "
                "Join them with +, or leave weights out to have them fitted."
            )

    @one_blas_thread()
    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> shapes.Blend:
        members = [model.fit(ratings, seed, progress) for model in self.models]
        if self.repeats:
            members = [replace(member, repeats=True) for member in members]
        weights = self.weights or self._fit_weights(members, ratings, seed, progress)
        return combine(members, weights, ratings)

    def _fit_weights(
        self, whole: list[shapes.Model], ratings: Dataset, seed: int, progress: Progress
    ) -> Sequence[float]:
        even = [1 / len(self.models)] * len(self.models)
        # A hidden pair is never a repeat, so it cannot tell what repeats are worth.
        if len(ratings) < _FEWEST_TO_FIT or len(even) == 1 or any(one.repeats for one in whole):
            return even
        predicts = all(one.predicts_ratings for one in whole)
        hidden = np.random.default_rng(seed).random(len(ratings)) < _HELD_OUT
        seen, held_out = ratings.without(hidden), ratings.select(hidden)
        if not predicts:
            held_out = replace(held_out, values=interest(ratings, 0.0)(held_out.values))
        members = [model.fit(seen, seed, progress) for model in self.models]
        weights = fitted_weights(members, seen, held_out, predicts)
        return weights.tolist() if weights.any() else even


def fitted_weights(
    models: Sequence[shapes.Model], seen: Ratings, held_out: Ratings, predicts: bool
) -> Floats:
    """Weights for models trained on `seen`. For ranking, the values of `held_out` are gains."""
    scorers = [Scorer(_linear(model, seen), seen) for model in models]
    return (rating_weights if predicts else ranking_weights)(scorers, held_out)


def combine(
    models: Sequence[shapes.Model], weights: Sequence[float], ratings: Ratings
) -> shapes.Blend:
    """The blend of models that were trained on `ratings`, with any blends among them flattened."""
    predicts = all(model.predicts_ratings for model in models)
    intercept = float(ratings.values.mean()) * (1 - sum(weights)) if predicts else 0.0
    members: list[shapes.Member] = []
    shares: list[float] = []
    for model, weight in zip(models, weights, strict=True):
        if not weight:
            continue
        model = _linear(model, ratings)
        if not predicts:
            weight /= score_deviation(Scorer(model, ratings))
        if isinstance(model, shapes.Blend):
            intercept += weight * model.intercept
            members += model.members
            shares += [weight * inner for inner in model.weights]
        else:
            members.append(model)
            shares.append(weight)
    return shapes.Blend(
        members=tuple(members),
        weights=tuple(shares),
        intercept=intercept,
        predicts_ratings=predicts,
        repeats=any(model.repeats for model in models),
    )


def _linear(model: shapes.Model, ratings: Ratings) -> shapes.Model:
    """A blend adds raw scores, so those of an ordinal model are put on the scale of the ratings."""
    if not isinstance(model, shapes.Factors) or model.ordinal is None:
        return model
    scorer = Scorer(model, ratings)
    scores = scorer.pairs(ratings.users, ratings.items)
    expected = scorer.as_ratings(ratings.users, scores)
    slope = float(np.cov(scores, expected)[0, 1] / scores.var(ddof=1)) if np.ptp(scores) else 1.0
    shift = float(expected.mean() - slope * scores.mean())
    grading = model.grading
    return replace(
        model,
        mean=shift + slope * model.mean,
        user_bias=slope * model.user_bias,
        item_bias=slope * model.item_bias,
        user_factors=slope * model.user_factors,
        grading=replace(
            grading, intercepts=shift + slope * grading.intercepts, slopes=slope * grading.slopes
        ),
        ordinal=None,
    )
