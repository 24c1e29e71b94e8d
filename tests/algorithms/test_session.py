from dataclasses import replace

import numpy as np

from recsql.algorithms import build, train
from recsql.core.scoring import Scorer
from tests.datasets import from_log


def scores(spec, log):
    return Scorer(train(build(spec), log), log).scores([0])[0][0]


def test_scores_follow_the_formula():
    log = from_log([(0, item, 1, day) for day, item in enumerate([0, 1, 1, 2])])
    follows = np.array([[0, 1 + 1 / 2, 1 / 3], [0, 0, 1 / 2 + 1], [0, 0, 0]])
    others = 1 - np.eye(3)
    links = follows + 0.3 * follows.T + 2 * others / 3
    first = links / (links.sum(axis=1, keepdims=True) + 10)
    staying = np.array([0 + 10, 1 + 10, 0 + 10]) / (np.array([1, 2, 0]) + 30)  # a third of all stay
    weights = (first + first @ first) * others + np.diag(2 * staying)
    np.testing.assert_allclose(scores("session:decay=2", log), [1 / 9, 1 / 4, 1] @ weights)


def test_a_guests_basket_is_a_history_but_guests_without_one_are_not():
    log = from_log([(0, 0, 1, 0), (-1, 0, 1, 1), (-1, 1, 1, 2), (-1, 0, 1, 3), (-1, 2, 1, 4)])
    log = replace(log, log=replace(log.log, baskets=np.array([-1, 0, 0, -1, -1], np.int32)))
    found = scores("session", log)
    assert found[1] > 0 and np.isnan(found[2])
