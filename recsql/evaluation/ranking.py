"""Metrics of the top k: how many relevant items a list holds, and how early."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsql.core.ratings import Floats, Indices, Mask, Offsets
from recsql.core.scoring import Lists, Scorer
from recsql.errors import InputError
from recsql.evaluation.results import Gain
from recsql.evaluation.splits import Split
from recsql.messages.remedies import option


@dataclass(frozen=True, eq=False)
class Judged:
    """The lists of a split's test users, marked against their test ratings."""

    split: Split
    k: int
    lists: Lists
    ratings: Floats  # of each listed item in the test part; NaN if it is not there
    hits: Mask

    @classmethod
    def of(cls, scorer: Scorer, split: Split, k: int, users: Mask) -> Judged:
        """Judge the lists of those `users` who have a training rating."""
        lists = scorer.lists(np.flatnonzero(users & split.warm), k, split.candidates)
        return cls.marking(lists, split, k)

    @classmethod
    def marking(cls, lists: Lists, split: Split, k: int) -> Judged:
        place, found = split.test.find(lists.users, lists.items)
        ratings = np.where(found, split.test.values[place], np.nan)
        return cls(split, k, lists, ratings, found & split.is_relevant[place])

    def discounted_gain(self, gain: Gain) -> dict[str, float]:
        """`dcg` and `ndcg`."""
        return {key: values.mean() for key, values in self.user_gains(gain).items()}

    def user_gains(self, gain: Gain) -> dict[str, Floats]:
        """The same for each counted user."""
        relevant = self.split.relevant
        gains, best_gains = np.ones(self.hits.sum()), np.ones(len(relevant))
        if gain == "rating":
            if relevant.values.min() < 0:
                raise InputError(
                    f"{option('gain', 'rating')} cannot count a negative rating as a gain. "
                    f"Pass {option('liked', 0)} or more, or {option('gain', 'binary')}."
                )
            gains = self.ratings[self.hits]
            best_gains = relevant.values[np.lexsort((-relevant.values, relevant.users))]
        dcg = self._per_user(gains / np.log2(self.lists.ranks[self.hits] + 1))
        best_ranks = _places(relevant.users)
        best_gains = np.where(best_ranks <= self.k, best_gains / np.log2(best_ranks + 1), 0)
        ideal = np.bincount(relevant.users, best_gains)[np.unique(relevant.users)]
        return {"dcg": dcg, "ndcg": dcg / np.where(ideal > 0, ideal, 1)}

    def hit_rates(self) -> dict[str, float]:
        """`precision`, `recall`, `f1`, `map` and `mrr`."""
        wanted = self.split.relevant.user_counts[self.split.counted]
        ranks, nth = self.lists.ranks[self.hits], _places(self.lists.users[self.hits])
        hits = self._per_user(np.ones(len(ranks)))
        return {
            "precision": (hits / self.k).mean(),
            "recall": (hits / wanted).mean(),
            "f1": (2 * hits / (self.k + wanted)).mean(),
            "map": (self._per_user(nth / ranks) / np.minimum(self.k, wanted)).mean(),
            "mrr": self._per_user((nth == 1) / ranks).mean(),
        }

    def confusion(self) -> dict[str, float]:
        """`tp`, `fp`, `fn` and `tn`. A relevant item that could not be listed is missed too."""
        split = self.split
        tp = int(self.hits.sum())
        missed = split.counted[self.lists.users] & ~self.hits
        fp = int(missed.sum())
        if not split.repeats:  # a model that repeats then lists items that are no candidates
            missed &= ~split.train.find(self.lists.users, self.lists.items)[1]
        tn = int(irrelevant_candidates(split)[split.counted].sum() - missed.sum())
        return {"tp": tp, "fp": fp, "fn": len(split.relevant) - tp, "tn": tn}

    def fallout(self) -> float:
        """The share of list places taken by items that the user is known not to like."""
        disliked = np.count_nonzero(~np.isnan(self.ratings) & ~self.hits)
        return float(disliked / (self.k * np.count_nonzero(self.split.test.user_counts)))

    def curves(self) -> dict[str, Floats]:
        """Mean precision and recall of the top 1, 2, ... k."""
        users = np.count_nonzero(self.split.counted)
        places = self.lists.ranks[self.hits] - 1
        shares = 1 / self.split.relevant.user_counts[self.lists.users[self.hits]]
        hits = np.cumsum(np.bincount(places, minlength=self.k))
        return {
            "precision_curve": hits / np.arange(1, self.k + 1) / users,
            "recall_curve": np.cumsum(np.bincount(places, shares, self.k)) / users,
        }

    def _per_user(self, values: Floats) -> Floats:
        """Sum a value for each hit into one for each counted user."""
        sums = np.bincount(self.lists.users[self.hits], values, self.split.test.n_users)
        return sums[self.split.counted].astype(float)


def irrelevant_candidates(split: Split) -> Offsets:
    """How many of each user's candidates are not relevant."""
    relevant = split.relevant
    wanted = np.bincount(relevant.users[split.candidates[relevant.items]], None, relevant.n_users)
    owned = 0 if split.repeats else split.train.user_counts
    return np.count_nonzero(split.candidates) - owned - wanted


def _places(users: Indices) -> Offsets:
    """1, 2, 3 ... along each user's run in a sorted array."""
    return np.arange(1, len(users) + 1) - np.searchsorted(users, users)
