from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recsql.algorithms.graph import Graph
from recsql.core.scoring import Scorer
from tests.datasets import from_table, random_table
from tests.planted import table_of


@given(st.integers(0, 1000))
def test_scores_are_those_of_the_dense_walk(seed):
    table = random_table(seed, density=0.8)
    x, tagged = 1.0 * ~np.isnan(table), np.int32([[0, 0], [3, 0], [5, 0]])
    edges = np.vstack([x, 2 * np.isin(np.arange(8), tagged[:, 0])])
    degrees = edges.sum(axis=0)
    weights = (edges / degrees).T ** 0.8 @ (edges / edges.sum(axis=1, keepdims=True)) ** 0.8
    weights *= (1 - np.eye(8)) / degrees**0.5
    ratings = replace(from_table(table), item_tags=tagged)
    model = Graph(alpha=0.8, beta=0.5, content=2, lowest_grade=1).fit(ratings)
    np.testing.assert_allclose(np.nan_to_num(table_of(model, ratings)), x @ weights)


def test_a_tagged_item_that_nobody_rated_is_recommended_however_few_walks_are_kept():
    table = [[1, 1, None], [1, 1, None], [1, None, None]]
    ratings = replace(from_table(table), item_tags=np.int32([[0, 0], [2, 0]]))
    lists = Scorer(Graph(k=1, alpha=1, beta=0, content=1).fit(ratings), ratings).lists([2], 5)
    assert lists.items.tolist() == [1, 2]
    # Item 0 has four edges: two users lead on to item 1 half the time, and the tag to item 2.
    np.testing.assert_allclose(lists.scores, [2 / 4 * 1 / 2, 1 / 4 * 1 / 2])
