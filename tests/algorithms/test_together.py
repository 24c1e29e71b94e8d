from dataclasses import replace
from math import sqrt

import numpy as np
import pytest

from recsql.algorithms.together import Together
from recsql.core.scoring import Scorer
from recsql.errors import InputError
from tests.algorithms.test_ease import ridge_weights
from tests.algorithms.test_knn import weights_of
from tests.datasets import from_log, from_table
from tests.planted import table_of
from tests.readers.reading import INPUTS


def shop(events):
    """The data of (user, item, worth, day, basket) events."""
    data = from_log([event[:4] for event in events])
    baskets = np.array([event[4] for event in events], np.int32)
    n_items = max(event[1] for event in events) + 1
    return replace(data, n_items=n_items, log=replace(data.log, baskets=baskets))


def one_shoppers(*baskets):
    return shop([(0, item, 1, day, day) for day, items in enumerate(baskets) for item in items])


def test_only_what_a_basket_gained_counts_and_once():
    events = [(0, 0, 5, 0, 0), (0, 0, 1, 0, 0), (0, 1, 1, 0, 0)]
    events += [(-1, 0, 1, 1, 1), (-1, 1, 1, 1, 1), (-1, 2, -1, 1, 1)]  # a guest, with a return
    events += [(0, 0, 1, 2, 2), (0, 2, 1, 3, -1), (0, 1, 1, 3, -1)]  # the last two have no basket
    weights = weights_of(Together(regularization=1, discount=0).fit(shop(events)))
    # Item 0 is in three baskets, item 1 in two of those.
    np.testing.assert_allclose(weights, [[0, 2 / 4, 0], [2 / 3, 0, 0], [0, 0, 0]], atol=1e-6)


def test_large_baskets_are_weighed_down():
    model = Together(regularization=2, discount=1).fit(one_shoppers([0, 1], [0, 2, 3, 4]))
    x = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 1, 1]]) * np.sqrt([[3 / 2], [3 / 4]])
    np.testing.assert_allclose(weights_of(model), ridge_weights(x, 2), atol=1e-6)


def test_old_baskets_fade():
    data = one_shoppers([0, 1], [0, 2])
    weights = weights_of(Together(half_life=1).fit(data))
    assert weights[0, 2] > 2 * weights[0, 1] > 0


def test_each_item_of_a_cart_counts_alike_whatever_its_rating():
    model = Together().fit(one_shoppers([0, 1, 2], [0, 2], [1, 2]))
    scores = table_of(model, from_table([[1, 1, None], [-3, 500, None]]))
    np.testing.assert_allclose(scores[:, 2], weights_of(model)[:2, 2].sum())


def test_items_left_out_of_the_regression_are_linked_by_cosine():
    data = one_shoppers([0, 1], [0, 1], [0, 1, 2], [3, 4])
    weights = weights_of(Together(regularization=1, max_items=2, discount=0).fit(data))
    expected = np.zeros((5, 5))
    expected[0, 1], expected[:2, 2], expected[3, 4] = 3 / 4, 0.5 / sqrt(4 * 2), 0.5 / 2
    expected += expected.T
    expected[:2, 2] = 0  # only the rare item leads to the common ones
    np.testing.assert_allclose(weights, expected, atol=1e-6)


def test_a_rare_item_keeps_its_twenty_nearest():
    data = one_shoppers(range(30), range(30), range(31))
    weights = weights_of(Together(max_items=30).fit(data))
    assert np.count_nonzero(weights[30]) == 20


@pytest.mark.parametrize(
    "data", [from_table([[1, 1]]), from_log([(0, 0, 1, 0), (0, 1, 1, 0)]), one_shoppers([0], [1])]
)
def test_it_needs_baskets_with_company(data):
    with pytest.raises(InputError, match="no baskets of two or more items.*basket"):
        Together().fit(data)


def test_similar_items_are_those_bought_together(empty):
    empty.import_ratings(INPUTS / "orders.csv")
    empty.train("together")
    # MUG shares two orders with TEA, one of them a guest's; OAT and JAM share one each.
    assert empty.similar("TEA", model="together")[0].other_id == "MUG"
    assert empty.recommend(ratings={"OAT": 1}, model="together")[0].item_id == "TEA"


def test_similar_items_are_the_list_for_a_cart_of_that_item(empty):
    empty.import_ratings(INPUTS / "orders.csv")
    empty.use(empty.train("together", regularization=0.1).name)
    cart = {row.item_id: row.score for row in empty.recommend(cart=["MUG"])}
    assert min(cart.values()) < 0
    similar = {row.other_id: row.similarity for row in empty.similar("MUG")}
    assert similar == pytest.approx({item: score for item, score in cart.items() if score > 0})


def test_orders_with_no_customer_are_baskets(empty):
    lines = [(1, "tea"), (1, "mug"), (2, "tea"), (2, "mug"), (2, "jam")]
    empty.import_ratings([{"order_id": order, "sku": sku} for order, sku in lines])
    empty.train("together")
    assert [row.other_id for row in empty.similar("tea", model="together")] == ["mug", "jam"]


def test_a_window_ties_items_on_neighboring_lines():
    lines = [(user, item, 1, user) for user in range(5) for item in (0, 3, 2, 1)]
    data = from_log([*lines, (5, 0, 1, 6)])
    data = replace(data, log=replace(data.log, baskets=data.log.users))
    plain, close = (
        Scorer(Together(window=window).fit(data), data).scores([5])[0][0] for window in (None, 2)
    )
    assert plain[3] == pytest.approx(plain[1], rel=1e-4)
    assert close[3] > 2 * close[1]
