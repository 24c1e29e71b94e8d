"""What a visitor looks at next, from counts of what followed what."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Offsets
from recsql.core.shapes import Fading, Sequences
from recsql.core.trend import MOST_REPEATS, Activity, activity, first_each_day
from recsql.fitting.settings import Bounds, Count, NonNegative
from recsql.fitting.steps import people_of
from recsql.fitting.strongest import strongest_products, weight_fields
from recsql.fitting.timely import Timely, fading_of
from recsql.messages.progress import Progress

_REACH = 10  # steps; an item further on says little more than that the two share a history
_STAYING_PRIOR = 30.0  # steps
_DEPTH = 20  # of a history's latest items are read


@dataclass(frozen=True)
class Session(Timely):
    """Score an item by how often it followed the visit's latest items, or is returned to.

    T[j, i] = sum(1 / d), over each time that i followed j by d steps, up to 10
    C[j, i] = sum(1 / n), over the histories of n items that hold both
    P = T + backward * T' + shared * C, with each row divided by its sum + damping
    W = P + spread * P², and W[j, j] = revisit * (the share of steps from j that stay on j)
    score(u, i) = sum(W[j, i] / (the steps back to j) ** decay), over u's 20 latest items j

    A history is a user's, or that of a guest's basket. Each item keeps k weights. W[j, j] counts
    only where a visit's own items may be listed, as in the `next` job. It only ranks.
    """

    revisit: NonNegative = 2.0
    decay: Annotated[float, Bounds(0, 4)] = 1.5
    backward: NonNegative = 0.3
    shared: NonNegative = 2.0
    spread: NonNegative = 1.0
    damping: Annotated[float, Bounds(0.1, 1e9)] = 10.0
    k: Count = 100

    def learn(self, ratings: Dataset, recency: Floats, seed: int, progress: Progress) -> Sequences:
        rows, size = _histories(ratings), ratings.n_items
        weights = (fading_of(ratings, self.half_life) or Fading())(rows.times)
        weights /= weights.mean() if len(weights) else 1
        follows = _follows(rows, weights, size)
        links = follows + self.backward * follows.T
        links = links + self.shared * _shared(rows, weights, size, self.k, progress)
        links = links - diags_array(links.diagonal())
        first = diags_array(1 / (links.sum(axis=1) + self.damping)) @ links
        every = np.arange(size, dtype=np.int32)
        itself = eye_array(size, format="csr")
        first = strongest_products(first.tocsr(), itself, every, self.k, progress)
        found = strongest_products(first, itself + self.spread * first, every, self.k, progress)
        found = found + diags_array(self.revisit * _staying(rows, weights, size))
        places = np.arange(1.0, _DEPTH + 1) ** -self.decay
        return Sequences(**weight_fields(found.tocsr()), place_weights=places)


def _histories(ratings: Dataset) -> Activity:
    """The activity by person and time, with the people numbered from 0.

    Only a person's first few events on an item in a day count, or one could teach any link.
    """
    rows, log = activity(ratings), ratings.log
    logged = people_of(log)[log.worth > 0]  # the log's events come first in the activity
    rows = rows._replace(users=np.append(logged, rows.users[len(logged) :]))
    rows = rows.select(first_each_day(rows, MOST_REPEATS) & (rows.users != -1))
    order = np.lexsort((rows.times, rows.users))
    people = np.unique(rows.users[order], return_inverse=True)[1].astype(np.int32)
    return Activity(people, rows.items[order], rows.times[order])


def _steps(rows: Activity, distance: int) -> Offsets:
    """The rows that have one of the same person, so many rows on and at a later time."""
    same_person = rows.users[distance:] == rows.users[:-distance]
    return np.flatnonzero(same_person & (rows.times[distance:] > rows.times[:-distance]))


def _follows(rows: Activity, weights: Floats, size: int) -> csr_array:
    """T."""
    total = csr_array((size, size))
    for distance in range(1, _REACH + 1):
        at = _steps(rows, distance)
        pairs = rows.items[at], rows.items[at + distance]
        total += csr_array((weights[at] / distance, pairs), shape=(size, size))
    return total


def _shared(rows: Activity, weights: Floats, size: int, k: int, progress: Progress) -> csr_array:
    """The k largest of each row of C."""
    shape = (rows.users.max(initial=0) + 1, size)
    held = (csr_array((weights, (rows.users, rows.items)), shape=shape) > 0).astype(float)
    events = np.bincount(rows.users, minlength=shape[0]).clip(min=1)
    mean_weights = np.bincount(rows.users, weights, shape[0]) / events
    weighted = diags_array(mean_weights / held.sum(axis=1).clip(min=1)) @ held
    every = np.arange(size, dtype=np.int32)
    return strongest_products(held.T.tocsr(), weighted.tocsr(), every, k, progress)


def _staying(rows: Activity, weights: Floats, size: int) -> Floats:
    """The share of the steps from each item that stay on it, drawn toward that of all items."""
    at = _steps(rows, 1)
    items, stays = rows.items[at], weights[at] * (rows.items[at] == rows.items[at + 1])
    usual = stays.sum() / max(weights[at].sum(), 1)
    left = np.bincount(items, weights[at], size)
    return (np.bincount(items, stays, size) + _STAYING_PRIOR * usual) / (left + _STAYING_PRIOR)
