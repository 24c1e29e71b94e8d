"""Turns the scores of an ordinal model into ratings."""

import numpy as np

from recsql.core.ratings import Floats


def expected_rating(scores: Floats, thresholds: Floats, levels: Floats) -> Floats:
    """The mean rating for each score, when P(r <= levels[l]) = sigmoid(thresholds[l] - score).

    `thresholds` is one row for all the scores, or a row for each.
    """
    margins = np.asarray(scores)[..., None] - thresholds
    exceeds = 0.5 + 0.5 * np.tanh(margins / 2)  # the sigmoid, in a form that cannot overflow
    return levels[0] + exceeds @ np.diff(levels)
