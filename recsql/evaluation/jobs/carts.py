"""The test of the `cart` job: hide one item of a later basket, and look for it in the list."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.ratings import Indices
from recsql.core.shapes import Model
from recsql.evaluation.jobs.job_split import (
    VisitorSplit,
    late_groups,
    trained_on,
    visitor_requests,
)
from recsql.evaluation.plan import date_of
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split

LARGEST_CART = 30  # items; a larger basket is a wholesale order
_MOST_REQUESTS = 5_000
_MOST_DRAWS = 5  # from one basket; more than one steadies the figures where baskets are few


@dataclass(frozen=True, eq=False)
class CartSplit(VisitorSplit):
    """`requests` give all the other items of the basket, and `one_item` a random one of them."""

    one_item: Split
    repeats = False

    def judged_on_one_item(self, model: Model, k: int) -> Judged:
        requests = np.arange(self.one_item.test.n_users)
        lists = self.scorer(model, self.one_item).lists(requests, k)
        return Judged.marking(lists, self.one_item, k)

    def figures(self, model: Model, k: int) -> dict[str, Any]:
        judged = self.judged_on_one_item(model, k)
        return super().figures(model, k) | {
            "one_item_recall": float(judged.hit_rates()["recall"]),
            "commonest": commonest_share(judged),
        }


def commonest_share(judged: Judged) -> float:
    """The share of the lists that hold the item which is listed most."""
    return float(np.bincount(judged.lists.items).max(initial=0) / judged.split.test.n_users)


def cart_split(ratings: Dataset, share: float, cut: float | None, seed: int) -> CartSplit | None:
    """None if no later basket has the size of a cart.

    Where no basket has a time, they count as made in the order in which they were stored.
    """
    log = ratings.log
    lines = np.flatnonzero((log.baskets >= 0) & (log.worth > 0))
    if not len(lines):
        return None
    dated = not np.isnan(log.times[lines]).all()
    times = log.times if dated else np.arange(len(log), dtype=float)
    numbers, baskets = np.unique(log.baskets[lines], return_inverse=True)
    ends = np.full(len(numbers), -np.inf)
    np.fmax.at(ends, baskets, times[lines])
    late, cut = late_groups(ends, share, cut)
    hidden = np.isin(log.baskets, numbers[late]) | (times >= cut)
    train = trained_on(ratings, log.select(~hidden), cut if dated else np.inf)

    tested = lines[late[baskets]]
    carts = _carts(log.baskets[tested], log.items[tested])
    if not carts or not len(train):
        return None
    rng = np.random.default_rng(seed)
    carts = [carts[place] for place in rng.permutation(len(carts))[:_MOST_REQUESTS]]
    draws = min(_MOST_REQUESTS // len(carts), _MOST_DRAWS)
    shuffled = [rng.permutation(cart) for cart in carts * draws]
    wanted = np.array([cart[0] for cart in shuffled], np.int32)
    when = f"from {date_of(cut)} on" if dated else "stored last"
    return CartSplit(
        train=train,
        requests=visitor_requests(train, [cart[1:] for cart in shuffled], wanted),
        one_item=visitor_requests(train, [cart[1:2] for cart in shuffled], wanted),
        sources=len(carts),
        cut=cut if dated else None,
        description=f"{len(carts):,} baskets {when}, with one item hidden at a time",
    )


def _carts(baskets: Indices, items: Indices) -> list[Indices]:
    """The distinct items of each basket that has the size of a cart."""
    baskets, items = np.unique([baskets, items], axis=1).astype(np.int32)
    each = np.split(items, np.flatnonzero(np.diff(baskets)) + 1)
    return [cart for cart in each if 2 <= len(cart) <= LARGEST_CART]
