"""Probabilistic latent semantic indexing."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from scipy.sparse import csr_array

from recsql.core.dataset import Dataset
from recsql.core.parallel import one_blas_thread
from recsql.core.ratings import Floats
from recsql.core.shapes import Factors
from recsql.fitting.em import expected_counts, normalized
from recsql.fitting.fold_in import FactorCount, Learned, ranking_model, rating_model
from recsql.fitting.grades import interest, level_means, levels_of
from recsql.fitting.settings import Bounds, Count, Share
from recsql.fitting.sparse_rows import by_user_and_by_item
from recsql.fitting.timely import Timely
from recsql.messages.progress import Progress

_LEVELS = 10


@dataclass(frozen=True)
class Plsi(Timely):
    """Explain each rating by one of a few latent classes of taste (Hofmann, 2004).

    P(i, r | u) = sum over classes z of P(z | u) * P(i | z) * P(r | i, z)

    Fitted by tempered EM, on at most ten rating levels. For ranking, the score is P(i | u), and
    a rating weighs as much as its grade. For rating, the item is taken as given, which leaves out
    P(i | z), and the score is the expected rating.
    """

    factors: FactorCount = 32  # classes
    epochs: Count = 60
    mode: Literal["ranking", "rating"] = "ranking"
    tempering: Annotated[float, Bounds(0, 1, strict=True)] = 0.75  # 1 is plain EM, which overfits
    damping: Annotated[float, Bounds(0.001, 1e6)] = 5.0  # pulls P(r | i, z) toward P(r | i)
    lowest_grade: Share = 0.0  # for ranking

    @one_blas_thread()
    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Factors:
        ranks = self.mode == "ranking"
        grading = interest(ratings, self.lowest_grade if ranks else 1.0)
        # A word is an item together with a level that someone gave it.
        levels = levels_of(ratings.values, _LEVELS)[1]
        codes, words = np.unique(ratings.items * np.int64(_LEVELS) + levels, return_inverse=True)
        item_of, level_of = np.divmod(codes, _LEVELS)
        corpus = replace(ratings, items=words.astype(np.int32), n_items=len(codes))
        by_user, by_word = by_user_and_by_item(corpus, grading(ratings.values) * recency)
        to_items = csr_array(
            (np.ones(len(codes), np.float32), (item_of, np.arange(len(codes)))),
            shape=(ratings.n_items, len(codes)),
        )
        usual = (corpus.item_counts / ratings.item_counts[item_of]).astype(np.float32)[:, None]

        rng = np.random.default_rng(seed)
        users = normalized(rng.standard_exponential((ratings.n_users, self.factors), np.float32), 1)
        emitted = np.ones((len(codes), self.factors), np.float32)
        power = 1.0 if not ranks else self.tempering
        for epoch in range(self.epochs):
            tempered = users**power, emitted**power
            counts = expected_counts(by_word, tempered[1], tempered[0])
            users = normalized(expected_counts(by_user, *tempered), 1)
            totals = to_items @ counts
            emitted = (counts + self.damping * usual) / (totals + self.damping)[item_of]
            if ranks:
                emitted *= normalized(totals, 0)[item_of]
            progress("Training", epoch + 1, self.epochs)

        if ranks:
            return ranking_model(ratings, Learned(users, normalized(totals, 0)), grading)
        mean = float(ratings.values.mean())
        above_mean = (level_means(ratings.values, levels) - mean)[level_of, None]
        return rating_model(ratings, Learned(users, to_items @ (emitted * above_mean), mean=mean))
