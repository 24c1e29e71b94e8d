"""Lists for shops whose customers order the same things again."""

from dataclasses import dataclass, replace

import numpy as np

from recsql.algorithms.blend import combine
from recsql.algorithms.ease import Ease
from recsql.core.dataset import Dataset
from recsql.core.parallel import one_blas_thread
from recsql.core.ratings import Floats
from recsql.core.shapes import Blend, Fading, OwnItems
from recsql.core.trend import DAY, activity, first_each_day, lift, without_repeats
from recsql.fitting.settings import Days, NonNegative
from recsql.fitting.timely import Trend, fading_of, first_times
from recsql.messages.progress import Progress, silent

_REGULARIZATION = 400.0  # more than usual: the user's own items already supply the detail
_DAMPING = 10.0  # users, or reorders
_LATELY = 21.0  # days; the half-life of a reorder


@dataclass(frozen=True)
class BuyAgain:
    """Rank a user's own items by how often and how lately they took them, among some new ones.

    own(u, i) = habit(i) * (lift(i) * reorders(i)) ** trend * sum(2 ** -(age / half_life)),
        over u's activity on i
    score(u, i) = own(u, i) + discovery * ease(u, i), each over its standard deviation

    habit(i) is the root of the days on which a user of i takes it, against the same for all items.
    reorders(i) is how often i was lately taken again, against what its earlier activity predicts.
    `ease` has the same half-life and trend. The lists hold items that the user has. It only ranks.
    """

    discovery: NonNegative = 1.0
    half_life: Days | None = 365.0
    trend: Trend = 0.5

    @one_blas_thread()
    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> Blend:
        own = OwnItems(
            item_weights=_habits(ratings) * (lift(ratings) * _reorders(ratings)) ** self.trend,
            default_weight=1.0,
            fading=fading_of(ratings, self.half_life),
        )
        neighbors = Ease(_REGULARIZATION, half_life=self.half_life, trend=self.trend, repeats=True)
        # One visitor's thousand clicks would set the standard deviation of `own` for everyone.
        typical = replace(ratings, log=without_repeats(ratings.log))
        return combine([own, neighbors.fit(ratings, seed, progress)], [1, self.discovery], typical)


def _habits(ratings: Dataset) -> Floats:
    """Above 1 for what gets used up, and below it for what is bought once."""
    rows = activity(ratings)
    users, items, _ = rows.select(first_each_day(rows))
    taken = np.bincount(items[ratings.find(users, items)[1]], minlength=ratings.n_items)
    usual = max(taken.sum() / len(ratings), 1)
    return np.sqrt((taken / usual + _DAMPING) / (ratings.item_counts + _DAMPING))


def _reorders(ratings: Dataset) -> Floats:
    """Above 1 for what its users are coming back for now, and below it for what they have left."""
    rows = activity(ratings)
    rows = rows.select(first_each_day(rows) & ratings.find(rows.users, rows.items)[1])
    lately = (fading_of(ratings, _LATELY) or Fading())(rows.times)
    firsts = first_times(ratings).stamps[ratings.find(rows.users, rows.items)[0]]
    found = np.bincount(rows.items, lately * (rows.times > firsts + DAY), ratings.n_items)
    earlier = np.bincount(rows.items, 1 - lately, ratings.n_items)
    expected = earlier * found.sum() / (earlier.sum() or 1)
    return (found + _DAMPING) / (expected + _DAMPING)
