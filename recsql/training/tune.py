"""Runs the search on the stored dataset, and stores its winner."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recsql import algorithms, evaluation
from recsql.evaluation.tune import Trial
from recsql.evaluation.tune import tune as search
from recsql.evaluation.tune_space import Goal
from recsql.store import Database, Store
from recsql.training.evaluate import contenders, reporter
from recsql.training.train import PATIENCE, fit_and_save

TUNED, TUNED_RATING = "tuned", "tuned-rating"
REPORTED = 5  # of the best trials, in a report


@dataclass(frozen=True)
class Tuned:
    name: str  # under which the winner is stored
    leaderboard: Sequence[Trial]
    command: str  # trains the winner again
    split: str  # what was hidden, in words


def tune(
    database: Database,
    goal: Goal,
    trials: int | None,
    use: bool,
    report: str | os.PathLike[str] | None,
    options: Mapping[str, Any],
) -> Tuned:
    write_report, seed = reporter(report), options["seed"]
    database.require_writable()
    with database.reading() as store:
        name = _name(store, goal)
        store.models.require_changeable(name)
        snapshot = store.arrays.snapshot()
    found = search(snapshot.data, goal=goal, trials=trials, **options)
    if goal == "ranking":
        with database.writing(patience=PATIENCE) as store:
            if store.models.find(None, for_rating=True).name == TUNED and not _ranks(store):
                store.models.rename(TUNED, TUNED_RATING)
    fit_and_save(database, snapshot, found.winner, name, seed, options["progress"])
    with database.writing(patience=PATIENCE) as store:
        store.models.keep_leaderboard([*map(vars, found.leaderboard)], found.split)
        if use:
            store.choices.use(name, goal)
    if write_report:
        best = [trial.spec for trial in found.leaderboard if trial.value is not None][:REPORTED]
        same = {**options, "liked": found.liked, "test": found.validation}
        chosen = contenders(best, {}, snapshot.data, options["repeats"])
        write_report(evaluation.evaluate(chosen, snapshot.data, **same), snapshot.data)
    # A bare algorithm name could mean a stored model, so one with no settings gets them all.
    spec = algorithms.spec_of(found.winner, full=False)
    spec = spec if ":" in spec else algorithms.spec_of(found.winner)
    command = shlex.join(["recsql", "train", spec, "--name", name, "--seed", str(seed)])
    return Tuned(name, found.leaderboard, command, found.split)


def _name(store: Store, goal: Goal) -> str:
    """The winner for one goal never takes the place of the winner for the other."""
    return TUNED_RATING if goal == "rating" and _ranks(store) else TUNED


def _ranks(store: Store) -> bool:
    """Whether there is a `tuned` model that is for lists."""
    if TUNED not in store.models.specs():
        return False
    return store.models.find(None).name == TUNED or not store.models.find(TUNED).predicts_ratings
