"""Truncated singular value decomposition."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from recsql.algorithms.bias import Bias
from recsql.core.parallel import in_parallel, one_blas_thread
from recsql.core.ratings import Floats, Ratings
from recsql.core.residuals import user_biases
from recsql.core.shapes import Factors
from recsql.fitting.fold_in import FactorCount, Learned, rating_model
from recsql.fitting.settings import Count, NonNegative
from recsql.messages.progress import Progress, silent

_SPARE = 10  # directions beyond those wanted, which speed up convergence
_JOB_RATINGS = 200_000


@dataclass(frozen=True)
class Svd:
    """Add to a baseline the strongest patterns in what it leaves unexplained.

    score(u, i) = baseline(u, i) + the best approximation, of rank `factors`, of r - baseline

    Unknown ratings count as 0 in r - baseline. The singular vectors come from `epochs` rounds of
    subspace iteration (Halko, Martinsson and Tropp, 2011).
    """

    factors: FactorCount = 10
    epochs: Count = 12
    baseline: Literal["bias", "item-mean"] = "bias"
    damping: NonNegative = 5.0  # of `bias`

    @one_blas_thread()
    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        by_user = self.baseline == "bias"
        base = Bias(self.damping if by_user else 0.0).fit(ratings)
        user_bias = user_biases(base, ratings) * by_user
        expected = base.mean + user_bias[ratings.users] + base.item_bias[ratings.items]
        residuals = ratings.values - expected
        unit = np.abs(residuals).max() or 1.0  # so that squares cannot overflow
        matrix = ratings.matrix(residuals / unit)
        items = self._right_vectors(matrix, seed, progress)
        learned = Learned(matrix @ items, items * unit, user_bias, base.item_bias, base.mean)
        return rating_model(ratings, learned)

    def _right_vectors(self, matrix: csr_array, seed: int, progress: Progress) -> Floats:
        def gram_times(vectors: Floats) -> Floats:
            return matrix.T @ (matrix @ vectors)

        shape = matrix.shape[1], self.factors + _SPARE
        image = np.random.default_rng(seed).standard_normal(shape)
        for epoch in range(self.epochs + 1):
            basis = np.linalg.qr(image).Q
            parts = np.array_split(basis, min(1 + matrix.nnz // _JOB_RATINGS, 4), axis=1)
            image = np.hstack(list(in_parallel(gram_times, parts)))
            progress("Training", epoch, self.epochs)
        return basis @ np.linalg.eigh(basis.T @ image).eigenvectors[:, ::-1][:, : self.factors]
