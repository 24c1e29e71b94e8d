from dataclasses import replace

import numpy as np
import pytest

from recsql.algorithms import content
from recsql.algorithms.content import Content
from recsql.errors import InputError
from recsql.fitting.descriptions import Descriptions
from tests.algorithms.test_knn import weights_of
from tests.datasets import from_table
from tests.planted import table_of
from tests.readers.reading import INPUTS


def catalogue(table, titles=(), tags=()):
    data = from_table(table)
    ids = [f"item {number}" for number in range(data.n_items)]
    tags = np.array(tags, np.int32).reshape(-1, 2)
    return replace(data, item_ids=ids, titles=dict(zip(ids, titles, strict=False)), item_tags=tags)


def randomly_tagged(items, rated, tags, each):
    """One user has rated the first items. Also the likeness of every pair of different items."""
    rng = np.random.default_rng(0)
    pairs = [(item, tag) for item in range(items) for tag in rng.choice(tags, each, replace=False)]
    data = catalogue([[1] * rated + [None] * (items - rated)], tags=pairs)
    every = np.arange(items)
    likeness = Descriptions([None] * items, data.item_tags).towards(every)(every).toarray()
    return data, likeness * (1 - np.eye(items))


def test_an_unrated_item_scores_its_squared_cosines_times_the_grades():
    # Every term occurs twice, so two items that share one of their two have a cosine of 1/2.
    titles, tags = ["Tea", "Jam", "Tea", "Jam", "Oats"], [(0, 0), (3, 0), (1, 1), (2, 1)]
    data = catalogue([[5, 1, None, None, None], [5, None, None, None, None]], titles, tags)
    scores = table_of(Content(lowest_grade=0.2, discount=0).fit(data), data)
    np.testing.assert_allclose(scores[:, 2:], [[1.2 / 4, 1.2 / 4, np.nan], [1 / 4, 1 / 4, np.nan]])


def test_an_item_that_is_like_many_others_is_weighed_down():
    data = catalogue([[1] * 7], ["Tea"] * 5 + ["Jam"] * 2)
    weights = weights_of(Content(discount=0.5).fit(data))
    np.testing.assert_allclose([weights[0, 1], weights[5, 6]], [1 / 4**0.5, 1])


def test_each_item_keeps_its_nearest_rated_and_unrated_items_apart():
    data, likeness = randomly_tagged(items=40, rated=30, tags=12, each=5)
    weights = weights_of(Content(k=3, discount=0).fit(data))
    for side in (slice(30), slice(30, None)):
        nearest = np.sort(weights[:, side])[:, -3:]
        np.testing.assert_allclose(nearest, np.sort(likeness[:, side])[:, -3:])
    np.testing.assert_allclose(weights[:30], np.maximum(weights, weights.T)[:30])
    assert np.count_nonzero(weights) <= 40 * 3 * 3


@pytest.fixture
def hurried(monkeypatch):
    """A small catalogue is searched as a large one is, in groups of five."""
    monkeypatch.setattr(content, "_COMPARISONS", 0)
    monkeypatch.setattr(content, "_SMALLEST_GROUP", 5)


@pytest.mark.parametrize("rated", [8, 150])
def test_in_a_large_catalogue_weights_are_exact_and_reach_every_unrated_item(hurried, rated):
    data, likeness = randomly_tagged(items=300, rated=rated, tags=4, each=2)
    weights = weights_of(Content(k=2, discount=0).fit(data))
    np.testing.assert_allclose(weights[weights > 0], likeness[weights > 0])
    assert np.mean(weights.max(axis=1) > 0.999) > 0.95  # nearly all find one with both their tags
    assert weights[:rated, rated:].any(axis=0).all()


def test_a_large_catalogue_is_compared_only_within_groups(hurried):
    data, _ = randomly_tagged(items=100, rated=100, tags=1, each=1)
    assert np.diff(Content(k=99).fit(data).starts).tolist() == [4] * 100


@pytest.mark.parametrize("titles", [(), ("Tea", "Jam")])
def test_it_needs_descriptions_with_something_in_common(titles):
    with pytest.raises(InputError, match="import.items"):
        Content().fit(catalogue([[1, 1]], titles))


def test_a_stored_model_lists_an_item_that_nobody_has_rated(empty):
    empty.import_ratings([("ann", "TEA", 5), ("bo", "JAM", 4)])
    empty.import_items(INPUTS / "products.csv", title="label", tags=("department",))
    empty.train("content")
    assert [row.item_id for row in empty.recommend("ann", model="content")] == ["POT"]
    assert [row.item_id for row in empty.recommend("bo", model="content")] == ["OAT"]


def test_new_items_are_linked_even_if_no_rated_item_is_described():
    weights = weights_of(Content().fit(catalogue([[1, None, None]], tags=[(1, 0), (2, 0)])))
    assert weights.tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]
