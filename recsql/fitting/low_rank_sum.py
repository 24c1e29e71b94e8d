"""A running sum of users x items matrices, each given as a product of two factor matrices.

The sum is kept as low-rank factors too, so the full matrix is never held in memory.
"""

import numpy as np

from recsql.core.parallel import in_parallel
from recsql.core.ratings import Ratings
from recsql.fitting.vector_math import Singles

_OVERSAMPLING = 2  # until the end, truncations keep this many times the final rank


class LowRankSum:
    """A truncated SVD of the sum.

    Rows and columns are weighted by their numbers of ratings, so the approximation is best for the
    most active users and the most rated items.
    """

    def __init__(self, ratings: Ratings, rank: int) -> None:
        self.rank = rank
        self.weights = [
            np.sqrt(counts + 1, dtype=np.float32)[:, None]
            for counts in (ratings.user_counts, ratings.item_counts)
        ]
        self.parts: list[list[Singles]] = [[], []]

    def add(self, left: Singles, right: Singles) -> None:
        """Add left @ right.T."""
        for parts, factors, weights in zip(self.parts, (left, right), self.weights, strict=True):
            parts.append(factors * weights)
        if sum(part.shape[1] for part in self.parts[0]) >= 2 * _OVERSAMPLING * self.rank:
            self._truncate(_OVERSAMPLING * self.rank)

    def factors(self) -> tuple[Singles, Singles]:
        """User factors and item factors of up to `rank` columns, whose product is about the sum."""
        self._truncate(self.rank)
        left, right = (np.divide(self.parts[side][0], self.weights[side]) for side in range(2))
        return left, right

    def _truncate(self, rank: int) -> None:
        """Reduce the sum to `rank`, by eigendecompositions of its factors' small Gram matrices."""
        sides = list(in_parallel(np.hstack, self.parts))
        left_gram, right_gram = in_parallel(lambda side: (side.T @ side).astype(np.float64), sides)
        squares, axes = np.linalg.eigh(left_gram)
        present = squares > 1e-6 * squares[-1]
        axes, lengths = axes[:, present], np.sqrt(squares[present])
        root = axes * lengths  # sum = orthonormal columns @ (right @ root).T
        eigenvalues, directions = np.linalg.eigh(root.T @ right_gram @ root)
        top_directions = directions[:, -rank:]
        # Each side gets the square root of the singular values, which keeps both on the same scale
        # as the factors that are added later.
        scales = np.maximum(eigenvalues[-rank:], 1e-30) ** 0.25
        projections = (axes / lengths) @ top_directions * scales, root @ top_directions / scales
        projected = in_parallel(
            lambda side: sides[side] @ projections[side].astype(np.float32), range(2)
        )
        self.parts = [[side] for side in projected]
