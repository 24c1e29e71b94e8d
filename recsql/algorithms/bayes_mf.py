"""Bayesian matrix factorization by Gibbs sampling."""

from dataclasses import dataclass

import numpy as np

from recsql.core.parallel import in_parallel, one_blas_thread
from recsql.core.ratings import Ratings
from recsql.core.shapes import Factors
from recsql.fitting.fold_in import FactorCount, Learned, rating_model
from recsql.fitting.gibbs import BIAS, Chain
from recsql.fitting.grades import standardized
from recsql.fitting.low_rank_sum import LowRankSum
from recsql.fitting.settings import Count
from recsql.fitting.sparse_rows import by_user_and_by_item
from recsql.messages.progress import Progress, silent

_BURN_IN = 0.15  # the share of the samples that still remember the random start
_KEPT_FACTORS = 2  # for each sampled factor: a mean of products has a higher rank than any one


@dataclass(frozen=True)
class BayesMf:
    """Average many plausible factorizations (Salakhutdinov and Mnih, 2008).

    r(u, i) = mean + user_bias[u] + item_bias[i] + p(u) . q(i) + noise

    Each epoch draws one sample of the biases, the factors, their priors and each user's and
    item's noise, so there is no regularization or learning rate to set. With `implicit`, a user's
    prior depends on which items they rated, and an item's on who rated it. The model is a
    truncated SVD of the mean prediction, with up to twice `factors` factors.
    """

    factors: FactorCount = 16
    epochs: Count = 200
    implicit: bool = True

    @one_blas_thread()
    def fit(self, ratings: Ratings, seed: int = 0, progress: Progress = silent) -> Factors:
        targets, mean, unit = standardized(ratings.values)
        by_user, by_item = by_user_and_by_item(ratings, targets)
        user_rng, item_rng = np.random.default_rng(seed).spawn(2)
        users = Chain(by_user, by_item, self.factors, self.implicit, user_rng)
        items = Chain(by_item, by_user, self.factors, self.implicit, item_rng)
        product = LowRankSum(ratings, _KEPT_FACTORS * self.factors)
        user_bias, item_bias = np.zeros(ratings.n_users), np.zeros(ratings.n_items)
        burn_in = int(self.epochs * _BURN_IN)
        for epoch in range(self.epochs):
            users.sample_rows(items)
            items.sample_rows(users)
            list(in_parallel(Chain.sample_priors, [users, items]))
            if epoch >= burn_in:
                user_bias += users.rows[:, BIAS]
                item_bias += items.rows[:, BIAS]
                product.add(users.rows[:, :BIAS], items.rows[:, :BIAS])
            progress("Sampling", epoch + 1, self.epochs)
        weight = unit / (self.epochs - burn_in)
        left, right = product.factors()
        learned = Learned(
            left, right.astype(np.float64) * weight, user_bias * weight, item_bias * weight, mean
        )
        return rating_model(ratings, learned)
