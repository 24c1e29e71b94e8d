"""One figure for a trained model, at the least cost: what a search over settings compares.

split = Split.of(ratings, per_user(ratings, 0.2, seed))
model = train(algorithm, split.train, seed)
ndcg(model, split), rmse(model, split)
"""

from typing import NamedTuple

import numpy as np

from recsql.core.ratings import Floats
from recsql.core.scoring import Scorer
from recsql.core.shapes import Model
from recsql.evaluation.prediction import misses
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split


class Estimate(NamedTuple):
    value: float
    standard_error: float
    each: Floats  # the figure of each user, request or rating


def estimate_ndcg(model: Model, split: Split, k: int = 10) -> Estimate | None:
    """nDCG at k of a model trained on `split.train`; None if no test item is relevant."""
    if not split.counted.any():
        return None
    judged = Judged.of(Scorer(model, split.train), split, k, split.counted)
    each = judged.user_gains("binary")["ndcg"]
    return Estimate(float(each.mean()), error_of_mean(each), each)


def estimate_rmse(model: Model, split: Split) -> Estimate | None:
    """RMSE of a model trained on `split.train`; None if the model only ranks."""
    scorer = Scorer(model, split.train)
    if not scorer.predicts:
        return None
    squares = misses(scorer, split) ** 2
    mean = float(squares.mean())
    # A root has half the relative error of what is under it.
    relative = error_of_mean(squares / mean) / 2 if 0 < mean < np.inf else 0.0
    return Estimate(float(np.sqrt(mean)), float(np.sqrt(mean)) * relative, squares)


def ndcg(model: Model, split: Split, k: int = 10) -> float | None:
    return found.value if (found := estimate_ndcg(model, split, k)) else None


def rmse(model: Model, split: Split) -> float | None:
    return found.value if (found := estimate_rmse(model, split)) else None


def error_of_mean(sample: Floats) -> float:
    return float(sample.std() / np.sqrt(max(len(sample) - 1, 1)))
