"""`evaluate` judges the lists that `recommend` would give with the same options."""

import pytest

from recsql import Recommender
from tests.datasets import DATASETS

K = 4
TEST = [("1", "9", 5), ("1", "12", 5), ("2", "7", 5), ("3", "10", 5), ("stranger", "1", 5)]


@pytest.mark.parametrize(
    "options",
    [{}, {"max_per_tag": 1}, {"fallback": "popular"}, {"fallback": "popular", "max_per_tag": 2}],
)
def test_precision_is_that_of_the_served_lists(path, options):
    pairs = {row[:2] for row in TEST}
    train = [row for row in DATASETS["stars"] if (str(row[0]), str(row[1])) not in pairs]
    with Recommender(path) as shop:
        shop.import_ratings(train)
        shop.write_items({"item_id": item, "tags": f"t{item % 2}"} for item in range(1, 15))
        shop.train("item-knn:k=1", name="few")
        users = {user for user, _ in pairs}
        asked = users if "fallback" in options else users - {"stranger"}
        served = [row for user in asked for row in shop.recommend(user, K, model="few", **options)]
        found, *_ = shop.evaluate("few", test=TEST, k=K, liked="any", **options)
    hits = sum((row.user_id, row.item_id) in pairs for row in served)
    assert hits and found.precision == pytest.approx(hits / K / len(users))
