"""The search behind `tune`, for any job.

It tries each starting algorithm, moves the settings of the best few while that helps, then blends.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from time import monotonic, perf_counter
from typing import NamedTuple

import numpy as np

from recsql.algorithms import Algorithm, name_of, spec_of, train, without_crawlers
from recsql.algorithms.blend import Blend, combine
from recsql.core.shapes import Model
from recsql.errors import InputError, RecsqlError
from recsql.evaluation import tune_space as space
from recsql.evaluation.objectives import Estimate, error_of_mean
from recsql.evaluation.tasks import Task
from recsql.fitting.timely import Timely
from recsql.messages.progress import Progress

_FINALISTS = 4  # algorithms whose settings are searched
_ALWAYS_KEPT = 2  # of the leaders on the latest period, for the earlier ones
_BLEND_SIZES = (2, 4)  # each member adds to the time of every request
_LEAST_WEIGHT = 0.05  # a member with less is not worth that time
_BEFORE_BLENDS = 0.8  # the share of a time limit after which only blends are tried
_TREND = ("trend", "firsts", "trend_half_life")
_NOISE = 2.0  # standard errors of the difference between two trials


@dataclass(frozen=True)
class Trial:
    """A row of the leaderboard.

    There is no value if it has no ratings to predict, or if `error` says why it cannot win.
    """

    spec: str
    metric: str
    value: float | None
    seconds: float
    error: str | None
    standard_error: float | None = None  # of the value, had other users or ratings been judged
    baseline: bool = False


class _Fit(NamedTuple):
    """An algorithm's model for one round, and the same before any trend was applied."""

    model: Model
    trendless: Model


@dataclass
class _Record:
    """What is known of one candidate: an estimate for each round that it was judged on."""

    estimates: list[Estimate]
    seconds: float = 0.0
    error: str | None = None


class Search:
    """The trials so far. Of two that tie, the earlier and so the simpler wins.

    Where the task's rounds are periods, all the starts are judged on the latest. Only those that
    look useful there go on to the earlier ones.
    """

    def __init__(self, task: Task, seed: int, progress: Progress, seconds: float = inf) -> None:
        self.task, self.seed, self.progress = task, seed, progress
        self.rounds = 1 if task.has_periods else len(task.trains)  # judged so far
        self.limit = len(task.baselines) + task.trials
        self.timed_out = False
        self._began, self._seconds = monotonic(), seconds
        self._records: dict[Algorithm, _Record] = {}
        self._best: dict[str, tuple[Algorithm, list[_Fit]]] = {}  # by name, with a fit a round

    def run(self) -> None:
        task = self.task
        for place, algorithm in enumerate([*task.baselines, *task.starts][: self.limit]):
            if place <= len(task.baselines) or self._has_time(_BEFORE_BLENDS):
                self._try(algorithm)
        if self.rounds < len(task.trains) and self._has_time(_BEFORE_BLENDS):
            self._add_periods(self._useful())
        varied = [name for name in self._contenders() if task.settings(self._best[name][0])]
        cheap = [name for name in varied if name == "trending" and task.has_periods]
        climbs = [
            self._climb(name, () if name == varied[0] else _TREND)
            for name in dict.fromkeys([*varied[:_FINALISTS], *cheap])
        ]
        while climbs and len(self._records) < self.limit and self._has_time(_BEFORE_BLENDS):
            climb = climbs.pop(0)
            if (candidate := next(climb, None)) is not None:
                self._try(candidate)
                climbs.append(climb)
        self._share_trend()
        self._blend(self._contenders(), _BLEND_SIZES)
        if self._leaders() != self._contenders():
            self._blend(self._leaders(), _BLEND_SIZES[-1:])
        self._report(done=self.limit + len(_BLEND_SIZES))

    def winner(self) -> Algorithm | None:
        """The best that may win. One whose lists are unsteady must lead by more than noise."""
        able = [one for one in self._records if self._loss(one) < inf and self.task.may_win(one)]
        steady = [one for one in able if self.task.is_steady(one)]
        best, safe = (min(some, key=self._loss, default=None) for some in (able, steady))
        return best if best is None or safe is None or self._clearly_beats(best, safe) else safe

    def leaderboard(self) -> list[Trial]:
        """The winner, and then the rest from best to worst."""
        winner = self.winner()
        ranked = sorted(self._records, key=lambda one: (one != winner, self._loss(one)))
        return [self._trial(one) for one in ranked]

    def _trial(self, algorithm: Algorithm) -> Trial:
        record, figures = self._records[algorithm], self._figures(algorithm)
        value, spread = figures or (None, None)
        error = record.error
        if figures is None and record.estimates and not error:
            error = f"Dropped after the latest period, with {record.estimates[0].value:.4f}."
        spec, baseline = spec_of(algorithm, full=False), algorithm in self.task.baselines
        return Trial(spec, self.task.metric, value, record.seconds, error, spread, baseline)

    def _figures(self, algorithm: Algorithm) -> tuple[float, float] | None:
        """Rounds share their users, so their standard errors are averaged too, and not pooled."""
        found = self._records[algorithm].estimates[: self.rounds]
        if len(found) < self.rounds:
            return None
        value, spread = np.mean([(one.value, one.standard_error) for one in found], axis=0)
        return float(value), float(spread)

    def _loss(self, algorithm: Algorithm) -> float:
        figures = self._figures(algorithm)
        if figures is None:
            return inf
        return round(figures[0] if self.task.metric == "rmse" else -figures[0], 9)

    def _clearly_beats(self, first: Algorithm, second: Algorithm) -> bool:
        """Both were judged on the same users, so the noise is that of each user's difference."""
        ours, theirs = (self._records[one].estimates[: self.rounds] for one in (first, second))
        gains = np.concatenate([a.each - b.each for a, b in zip(ours, theirs, strict=True)])
        return bool(gains.mean() > _NOISE * error_of_mean(gains))

    def _leaders(self) -> list[str]:
        """The algorithms that may be part of a winner, best first."""
        able = [name for name, (one, _) in self._best.items() if self.task.may_win(one)]
        return sorted(able, key=lambda name: self._loss(self._best[name][0]))

    def _contenders(self) -> list[str]:
        """The leaders that are worth more time: the steady ones, and any that is ahead of those."""
        leaders = self._leaders()
        steady = [name for name in leaders if self.task.is_steady(self._best[name][0])]
        return [*leaders[: leaders.index(steady[0])], *steady] if steady else leaders

    def _useful(self) -> list[str]:
        """The best few algorithms, those that a blend would use, and the baselines."""
        names = self._contenders()
        members = self._members(names)
        weights = self._weights(members) if len(members) > 1 else [1.0] * len(members)
        blended = [name for name, weight in zip(members, weights, strict=True) if weight]
        cheap = [name for name in self._best if name == "content"]
        baselines = [name for name, (one, _) in self._best.items() if one in self.task.baselines]
        return [*dict.fromkeys([*names[:_ALWAYS_KEPT], *blended, *cheap, *baselines])]

    def _add_periods(self, names: list[str]) -> None:
        """Judge these algorithms on each earlier period, and forget the others' models."""
        self._best = {name: self._best[name] for name in names}
        while self.rounds < len(self.task.trains) and self._has_time(_BEFORE_BLENDS):
            added = {
                name: self._judge(one, [self.rounds], self._trainer(one))
                for name, (one, _) in self._best.items()
            }
            self._best = {
                name: (one, fits + added[name])
                for name, (one, fits) in self._best.items()
                if added[name]
            }
            self.rounds += 1

    def _climb(self, name: str, fixed: Sequence[str]) -> Iterator[Algorithm]:
        """Candidates that move one setting at a time, until none moves for the better."""
        settled, ratings = None, self.task.trains[0]
        while settled != self._best[name][0]:
            settled = self._best[name][0]
            for setting in (one for one in self.task.settings(settled) if one not in fixed):
                for upward in (True, False):
                    for rung in space.rungs(self._best[name][0], setting, upward, ratings):
                        if rung not in self._records:
                            yield rung
                        if rung != self._best[name][0]:
                            break

    def _share_trend(self) -> None:
        """What is in fashion is much the same for all, so only the leader searched for it."""
        timely = [self._best[name][0] for name in self._contenders()]
        timely = [one for one in timely if isinstance(one, Timely)]
        for other in timely[1:]:
            candidate = replace(other, **{key: getattr(timely[0], key) for key in _TREND})
            if candidate not in self._records and self._has_time():
                self._try(candidate)

    def _try(self, algorithm: Algorithm) -> None:
        fits = self._judge(algorithm, range(self.rounds), self._trainer(algorithm))
        name = name_of(algorithm)
        if self._loss(algorithm) < (self._loss(self._best[name][0]) if name in self._best else inf):
            self._best[name] = algorithm, fits

    def _trainer(self, algorithm: Algorithm) -> Callable[[int], _Fit]:
        """A trend only rescales a model, so a change to it alone needs no training."""

        def fit(round_: int) -> _Fit:
            ratings = self.task.trains[round_]
            if not isinstance(algorithm, Timely):
                model = train(algorithm, ratings, self.seed)
                return _Fit(model, model)
            best, fits = self._best.get(name_of(algorithm), (None, []))
            plain = algorithm.without_trend()
            if isinstance(best, Timely) and best.without_trend() == plain and round_ < len(fits):
                model = fits[round_].trendless
            else:
                model = train(plain, ratings, self.seed)
            return _Fit(algorithm.with_trend(model, without_crawlers(ratings)), model)

        return fit

    def _members(self, names: list[str]) -> list[str]:
        return [name for name in names if self.task.may_blend(self._best[name][0])]

    def _blend(self, names: list[str], sizes: Sequence[int]) -> None:
        """Weigh all these algorithms together, then try the few that count for most."""
        names = self._members(names)
        if len(names) < 2 or not self._has_time():
            return
        order = np.argsort(-np.array(self._weights(names)), kind="stable")
        for size in dict.fromkeys(min(size, len(names)) for size in sizes):
            if not self._has_time():
                return
            chosen = [names[place] for place in order[:size]]
            weights = dict(zip(chosen, self._weights(chosen), strict=True))
            used = [name for name in chosen if weights[name] >= _LEAST_WEIGHT]
            if len(used) > 1:
                self._try_blend(used, tuple(weights[name] for name in used))

    def _try_blend(self, names: list[str], weights: tuple[float, ...]) -> None:
        def fit(round_: int) -> _Fit:
            model = combine(self._models(names, round_), weights, self.task.trains[round_])
            return _Fit(model, model)

        blend = Blend(tuple(self._best[name][0] for name in names), weights)
        if blend not in self._records:
            self._judge(blend, range(self.rounds), fit)

    def _models(self, names: list[str], round_: int) -> list[Model]:
        return [self._best[name][1][round_].model for name in names]

    def _weights(self, names: list[str]) -> list[float]:
        found = [self.task.weights(self._models(names, n), n) for n in range(self.rounds)]
        return np.mean(found, axis=0).round(3).tolist()

    def _judge(
        self, algorithm: Algorithm, rounds: Sequence[int], fit: Callable[[int], _Fit]
    ) -> list[_Fit]:
        """Record a candidate's estimates for these rounds. Returns no fits if it failed."""
        self._report(done=len(self._records))
        start, record = perf_counter(), self._records.get(algorithm) or _Record([])
        fits: list[_Fit] = []
        try:
            fits = [fit(round_) for round_ in rounds]
            pairs = zip(fits, rounds, strict=True)
            found = [self.task.estimate(algorithm, one.model, round_) for one, round_ in pairs]
            estimates = [estimate for estimate in found if estimate is not None]
            if not np.isfinite([(one.value, one.standard_error) for one in estimates]).all():
                raise InputError("Its errors are too large to measure. Rescale the ratings.")
            record.estimates += estimates
        except RecsqlError as refusal:
            fits, record.error = [], str(refusal)
        except MemoryError:
            fits, record.error = [], "It ran out of memory."
        record.seconds += perf_counter() - start
        self._records[algorithm] = record
        return fits

    def _has_time(self, share: float = 1.0) -> bool:
        """Whether this share of the time limit is yet to pass. Ask only if there is work left."""
        in_time = monotonic() - self._began < share * self._seconds
        self.timed_out |= not in_time
        return in_time

    def _report(self, done: int) -> None:
        total = self.limit + len(_BLEND_SIZES)
        self.progress(self.task.label, min(done, total), total)
