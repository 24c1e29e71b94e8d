"""Lists for shops whose customers order the same things again."""

from dataclasses import dataclass

from recsql.algorithms.blend import combine
from recsql.algorithms.ease import Ease
from recsql.core.dataset import Dataset
from recsql.core.parallel import one_blas_thread
from recsql.core.shapes import Blend, OwnItems
from recsql.core.trend import lift
from recsql.fitting.settings import Days, NonNegative
from recsql.fitting.timely import Trend, fading_of
from recsql.progress import Progress, silent


@dataclass(frozen=True)
class BuyAgain:
    """Rank a user's own items by how often and how lately they took them, among some new ones.

    own(u, i) = lift(i) ** trend * the sum over u's activity on i of 2 ** -(its age / half_life)
    score(u, i) = own(u, i) + discovery * ease(u, i), each over its standard deviation

    `ease` has the same half-life and trend. The lists hold items that the user has. It only ranks.
    """

    discovery: NonNegative = 1.0
    half_life: Days | None = 365.0
    trend: Trend = 0.25

    @one_blas_thread()
    def fit(self, ratings: Dataset, seed: int = 0, progress: Progress = silent) -> Blend:
        own = OwnItems(
            item_weights=lift(ratings) ** self.trend,
            default_weight=1.0,
            fading=fading_of(ratings, self.half_life),
        )
        neighbors = Ease(half_life=self.half_life, trend=self.trend, repeats=True)
        return combine([own, neighbors.fit(ratings, seed, progress)], [1, self.discovery], ratings)
