"""The sum of many users x items products, kept at a low rank without ever being formed."""

import numpy as np

from recsql.core.parallel import in_parallel
from recsql.core.ratings import Ratings
from recsql.fitting.vector_math import Singles

_SLACK = 2  # how far the rank may grow, as a multiple, between truncations


class LowRankSum:
    """A truncated SVD of the sum, which is most exact for those with the most ratings."""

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
        if sum(part.shape[1] for part in self.parts[0]) >= 2 * _SLACK * self.rank:
            self._truncate(_SLACK * self.rank)

    def factors(self) -> tuple[Singles, Singles]:
        """A left and a right whose product is nearest the sum."""
        self._truncate(self.rank)
        left, right = (np.divide(self.parts[side][0], self.weights[side]) for side in range(2))
        return left, right

    def _truncate(self, rank: int) -> None:
        """Only the two small Gram matrices are decomposed."""
        sides = list(in_parallel(np.hstack, self.parts))
        left_gram, right_gram = in_parallel(lambda side: (side.T @ side).astype(np.float64), sides)
        squares, axes = np.linalg.eigh(left_gram)
        present = squares > 1e-6 * squares[-1]
        axes, lengths = axes[:, present], np.sqrt(squares[present])
        root = axes * lengths  # sum = orthonormal columns @ (right @ root).T
        strengths, directions = np.linalg.eigh(root.T @ right_gram @ root)
        strongest = directions[:, -rank:]
        # Each side gets half of the scale, so that later parts are of a like size on both.
        sizes = np.maximum(strengths[-rank:], 1e-30) ** 0.25
        mixes = (axes / lengths) @ strongest * sizes, root @ strongest / sizes
        mixed = in_parallel(lambda side: sides[side] @ mixes[side].astype(np.float32), range(2))
        self.parts = [[side] for side in mixed]
