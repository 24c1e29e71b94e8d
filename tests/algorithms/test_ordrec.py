from dataclasses import replace

import numpy as np

from recsql.algorithms.ordrec import Ordrec
from recsql.core.scoring import Scorer
from tests.planted import distance, low_rank, table_of


def test_only_the_order_of_the_levels_shapes_the_scores():
    ratings, _ = low_rank()
    stars = replace(ratings, values=np.clip(ratings.values.round(), 1, 5))
    bent = replace(stars, values=stars.values**3)
    scores = [table_of(Ordrec().fit(one), one) for one in (stars, bent)]
    np.testing.assert_array_equal(*scores)


def test_a_continuous_scale_gets_ordered_levels_that_predict_it():
    ratings, _ = low_rank()
    model = Ordrec().fit(ratings)
    assert len(model.ordinal.levels) == 16
    assert (np.diff(model.ordinal.user_thresholds) > 0).all()
    scorer = Scorer(model, ratings)
    predicted = scorer.as_ratings(ratings.users, scorer.pairs(ratings.users, ratings.items))
    assert distance(predicted, ratings.values) < 0.4 * ratings.values.std()
