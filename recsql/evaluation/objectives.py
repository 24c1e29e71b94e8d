"""One figure for a trained model, at the least cost: what a search over settings compares.

split = Split.of(ratings, per_user(ratings, 0.2, seed))
model = train(algorithm, split.train, seed)
ndcg(model, split), rmse(model, split)
"""

from recsql.core.scoring import Scorer
from recsql.core.shapes import Model
from recsql.evaluation.prediction import errors
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split


def ndcg(model: Model, split: Split, k: int = 10) -> float | None:
    """nDCG at k of a model trained on `split.train`; None if no test item is relevant."""
    if not split.counted.any():
        return None
    judged = Judged.of(Scorer(model, split.train), split, k, split.counted)
    return float(judged.discounted_gain("binary")["ndcg"])


def rmse(model: Model, split: Split) -> float | None:
    """RMSE of a model trained on `split.train`; None if the model only ranks."""
    scorer = Scorer(model, split.train)
    return float(errors(scorer, split)["rmse"]) if scorer.predicts else None
