"""Runs the search for each job on the stored dataset, and stores the winners."""

from __future__ import annotations

import os
import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

from recsql import algorithms, evaluation
from recsql.errors import InputError
from recsql.evaluation.jobs import LOG_JOBS
from recsql.evaluation.search import Trial
from recsql.evaluation.tune import Interrupted, Tuning, can_judge, check_limits
from recsql.evaluation.tune import tune as search
from recsql.rows import Job
from recsql.store import Database, Store
from recsql.training.evaluate import contenders, reporter
from recsql.training.train import PATIENCE, fit_and_save

if TYPE_CHECKING:
    from recsql.store.ratings.numbering import Snapshot

TUNED, TUNED_RATING = "tuned", "tuned-rating"
REPORTED = 5  # of the best trials, in a report
_RANKING_TIME = 4  # the ranking job gets as much of a time limit as this many others
_SHORTEST_TIME = 0.001  # seconds; a job whose time is used up still gets its first trial


@dataclass(frozen=True)
class Tuned:
    name: str  # under which the winner is stored
    leaderboard: Sequence[Trial]
    command: str  # trains the winner again
    split: str  # what was hidden, in words
    timed_out: bool = False  # whether the time limit cut the search short
    others: Mapping[Job, Tuned] = field(default_factory=dict)  # the jobs tuned beside ranking


def tune(
    database: Database,
    goal: Job | None,
    trials: int | None,
    time: float | None,
    use: bool,
    report: str | os.PathLike[str] | None,
    options: Mapping[str, Any],
) -> Tuned:
    """With no goal, tune for ranking and then for each other job that the log can judge."""
    check_limits(trials, time)
    began, first = monotonic(), goal or "ranking"
    write_report = reporter(report, first)
    database.require_writable()
    with database.reading() as store:
        snapshot = store.arrays.snapshot()
    data, cut = snapshot.data, options["cut"]
    rest = [] if goal else [job for job in LOG_JOBS if can_judge(job, data, cut, options["seed"])]
    with database.reading() as store:
        names = {job: _name(store, job) for job in cast(list[Job], [first, *rest])}
        for name in names.values():
            store.models.require_changeable(name)

    def run(job: Job, time_share: float, given: Mapping[str, Any]) -> tuple[Tuning, Tuned]:
        seconds = time and max(time_share * (began + time - monotonic()), _SHORTEST_TIME)
        try:
            found = search(data, goal=job, trials=trials, time=seconds, **given)
        except Interrupted as interrupted:
            _keep_partial(database, snapshot, interrupted.so_far, names[job], options)
            raise KeyboardInterrupt from None
        return found, _keep(database, snapshot, found, job, names[job], use, options)

    found, tuned = run(first, _RANKING_TIME / (_RANKING_TIME + len(rest)), options)
    others = {}
    shared = {key: options[key] for key in ("cut", "k", "seed", "progress")}
    for place, job in enumerate(cast(list[Job], rest)):
        try:
            others[job] = run(job, 1 / (len(rest) - place), shared)[1]
        except InputError as error:  # the winners so far are stored, and the next job may work
            warnings.warn(f"No model was chosen for {job}. {error}", stacklevel=3)
    if write_report:
        best = [trial.spec for trial in found.leaderboard if trial.value is not None][:REPORTED]
        same = {**options, "liked": found.liked, "test": found.validation}
        chosen = contenders(best, {}, data, options["repeats"], first)
        write_report(evaluation.evaluate(chosen, data, **same), data)
    return replace(tuned, others=others)


def _keep(
    database: Database,
    snapshot: Snapshot,
    found: Tuning,
    job: Job,
    name: str,
    use: bool,
    options: Mapping[str, Any],
) -> Tuned:
    """Train the winner on all the data, and store it."""
    seed = options["seed"]
    if job == "ranking":
        with database.writing(patience=PATIENCE) as store:
            if store.models.find(None, job="rating").name == TUNED and not _ranks(store):
                store.models.rename(TUNED, TUNED_RATING)
    fit_and_save(database, snapshot, found.winner, name, seed, options["progress"])
    with database.writing(patience=PATIENCE) as store:
        if job not in LOG_JOBS:  # the file has room for one leaderboard
            store.models.keep_leaderboard([*map(vars, found.leaderboard)], found.split)
        if use:
            store.choices.use(name, job)
    # A bare algorithm name could mean a stored model, so one with no settings gets them all.
    spec = algorithms.spec_of(found.winner, full=False)
    spec = spec if ":" in spec else algorithms.spec_of(found.winner)
    command = shlex.join(["recsql", "train", spec, "--name", name, "--seed", str(seed)])
    return Tuned(name, found.leaderboard, command, found.split, found.timed_out)


def _keep_partial(
    database: Database, snapshot: Snapshot, found: Tuning, name: str, options: Mapping[str, Any]
) -> None:
    """Store an interrupted search's best under a name of its own, so that no list changes."""
    name = f"{name}-partial"
    warnings.warn(f"Stopped. Storing the best so far as {name}; Ctrl-C skips that.", stacklevel=5)
    with database.reading() as store:
        store.models.require_changeable(name)
    fit_and_save(database, snapshot, found.winner, name, options["seed"], options["progress"])


def _name(store: Store, job: Job) -> str:
    """The winner for one job never takes the place of the winner for another."""
    if job in LOG_JOBS:
        return f"{TUNED}-{job}"
    return TUNED_RATING if job == "rating" and _ranks(store) else TUNED


def _ranks(store: Store) -> bool:
    """Whether there is a `tuned` model that is for lists."""
    if TUNED not in store.models.specs():
        return False
    return store.models.find(None).name == TUNED or not store.models.find(TUNED).predicts_ratings
