"""The test of the `next` job: predict each step of a later visit from the steps before it."""

from dataclasses import dataclass

import numpy as np

from recsql.core.dataset import Dataset
from recsql.core.limits import LONGEST_VISIT, VISIT_PAUSE
from recsql.core.log import Log
from recsql.core.ratings import Indices, Offsets
from recsql.evaluation.jobs.job_split import (
    VisitorSplit,
    late_groups,
    trained_on,
    visitor_requests,
)
from recsql.evaluation.plan import date_of
from recsql.fitting.steps import people_of

_MOST_REQUESTS = 20_000
_LEAST_STEP_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class VisitSplit(VisitorSplit):
    """A request gives a visit so far. Its own items are candidates, since visitors go back."""

    step_share: float  # of the later visits' events, those that are steps
    repeats = True

    @property
    def is_enough(self) -> bool:
        """A log of orders has a few steps too, where a customer adds something they forgot.

        And times that span next to nothing only number each user's events, so they show no visits.
        """
        times = self.train.log.times
        span = np.fmax.reduce(times, initial=-np.inf) - np.fmin.reduce(times, initial=np.inf)
        return (
            super().is_enough and self.step_share >= _LEAST_STEP_SHARE and bool(span > VISIT_PAUSE)
        )


def visit_split(ratings: Dataset, share: float, cut: float | None, seed: int) -> VisitSplit | None:
    """None if the log has no later visit that goes from one item to the next."""
    log = ratings.log
    events, visits = _in_visits(log)
    if not len(events):
        return None
    times = log.times[events]
    starts = np.flatnonzero(np.diff(visits, prepend=-1))
    stops = np.append(starts[1:], len(events))
    late, cut = late_groups(times[stops - 1], share, cut)
    hidden = log.times >= cut
    hidden[events[late[visits]]] = True
    train = trained_on(ratings, log.select(~hidden), cut)

    # Items that share an instant, such as an order's lines, have no order to predict.
    tied = (np.diff(times) == 0) & (np.diff(visits) == 0)
    alone = ~(np.append(tied, False) | np.append(False, tied))
    places = np.arange(len(events)) - starts[visits]
    steps = np.flatnonzero(late[visits] & alone & (places > 0) & (places < LONGEST_VISIT))
    if not len(steps) or not len(train):
        return None
    step_share = float(len(steps) / np.count_nonzero(late[visits]))
    steps = np.sort(np.random.default_rng(seed).permutation(steps)[:_MOST_REQUESTS])
    items = log.items[events]
    given = [_distinct(items[starts[visits[step]] : step]) for step in steps]
    sources = len(np.unique(visits[steps]))
    return VisitSplit(
        train=train,
        requests=visitor_requests(train, given, items[steps]),
        sources=sources,
        cut=cut,
        step_share=step_share,
        description=f"{len(steps):,} steps of {sources:,} visits that end from {date_of(cut)} on",
    )


def _in_visits(log: Log) -> tuple[Offsets, Offsets]:
    """The places of the events that belong to a visit, in order, and the number of each's visit."""
    people = people_of(log)
    events = np.flatnonzero((people != -1) & (log.worth > 0) & ~np.isnan(log.times))
    events = events[np.lexsort((log.times[events], people[events]))]
    new_person = np.diff(people[events], prepend=-1) != 0
    paused = np.diff(log.times[events], prepend=-np.inf) > VISIT_PAUSE
    return events, np.cumsum(new_person | paused) - 1


def _distinct(items: Indices) -> Indices:
    """Each item once, at its latest place."""
    return np.array([*dict.fromkeys(items[::-1].tolist())][::-1], np.int32)
