"""The test of the `again` job: which of their own items users went on to take again."""

from dataclasses import dataclass, replace

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.score_rows import PLACES
from recsql.core.scoring import Lists, Scorer
from recsql.core.shapes import Model
from recsql.evaluation.jobs.job_split import JobSplit
from recsql.evaluation.plan import date_of
from recsql.evaluation.splits import at_cut, cut_for

_MOST_USERS = 5_000


@dataclass(frozen=True, eq=False)
class AgainSplit(JobSplit):
    """A request is a user. Only their own items are listed: by score, then the rest by time."""

    def lists(self, model: Model, k: int) -> Lists:
        own = self.train.select(self.requests.counted[self.train.users])
        scores = Scorer(replace(model, repeats=True), self.train).pairs(own.users, own.items)
        order = np.lexsort((-own.stamps, -np.rint(scores * PLACES), own.users))  # NaN sorts last
        ranks = np.arange(1, len(own) + 1) - own.starts[own.users]
        top = order[ranks <= k]
        support = np.zeros(len(top), np.int64)
        return Lists(own.users[top], own.items[top], scores[top], support, ranks[ranks <= k])


def again_split(ratings: Dataset, share: float, cut: float | None, seed: int) -> AgainSplit | None:
    """None if, after the cut, nobody took an item that they had taken before it."""
    cut = cut_for(ratings, share) if cut is None else cut
    if cut is None or not ratings.totalled:
        return None
    split = at_cut(ratings, cut, "any", repeats=True)
    repeated = split.test.select(split.train.find(split.test.users, split.test.items)[1])
    if not len(repeated):
        return None
    users = np.random.default_rng(seed).permutation(np.unique(repeated.users))[:_MOST_USERS]
    return AgainSplit(
        train=split.train,
        requests=replace(split, test=repeated.select(np.isin(repeated.users, users))),
        sources=len(users),
        cut=cut,
        description=f"the items that {len(users):,} users took again from {date_of(cut)} on",
    )
