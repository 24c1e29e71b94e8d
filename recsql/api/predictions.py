"""Predicted ratings: in SQL for a few pairs, by arrays for many."""

import json
from collections.abc import Sequence
from functools import cache, partial

from sqlalchemy import Connection

from recsql.rows import Prediction
from recsql.store import catalogue, models, scores

MANY_PAIRS = 5_000  # as many as SQL answers while the arrays load


def predict(
    connection: Connection, pairs: Sequence[tuple[str, str]], model: str | None
) -> list[Prediction]:
    request = cache(partial(scores.request_for, connection, model=model))
    item = cache(partial(catalogue.find_item, connection))
    asked = [(request(user), item(name)) for user, name in pairs]
    if len(asked) >= MANY_PAIRS:
        from recsql.api.everyone import Everyone

        found = Everyone(connection, model).predict([(r.user_id, i.id) for r, i in asked])
    else:
        found = [_expected(r, scores.score(r, i)) for r, i in asked]
    return [
        Prediction(r.user_id, i.id, _clipped(score, r.model))
        for (r, i), score in zip(asked, found, strict=True)
    ]


def _expected(request: scores.Request, score: float | None) -> float | None:
    """The rating that a score stands for. Only in an ordinal model do the two differ."""
    if score is None or not request.model.ordinal:
        return score
    import numpy as np

    from recsql.core.ordinal import expected_rating

    shared = json.loads(request.model.ordinal)
    thresholds = np.array(scores.thresholds(request) or shared["thresholds"])
    return float(expected_rating(np.array(score), thresholds, np.array(shared["levels"])))


def _clipped(score: float | None, model: models.Header) -> float | None:
    """A predicted rating stays on the scale that the model was trained on."""
    if score is None or not model.predicts_ratings or model.lowest is None or model.highest is None:
        return score
    return min(max(score, model.lowest), model.highest)
