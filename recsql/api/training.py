"""Takes the ratings from the store to the algorithms, and the models back."""

from __future__ import annotations

import operator
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from sqlalchemy import Connection

from recsql import algorithms, readers
from recsql.algorithms import ALGORITHMS, Algorithm
from recsql.core.parallel import compiler_starting
from recsql.core.ratings import Indices, Mask, Ratings
from recsql.errors import RecsqlError
from recsql.progress import Progress
from recsql.store import matrix, models, save_model
from recsql.store.database import Database
from recsql.store.matrix import Numbering, Snapshot

if TYPE_CHECKING:
    from recsql.evaluation import Evaluation, Liked
    from recsql.evaluation.tune import Trial
    from recsql.readers import RatingsRead, Source

BASELINES = ("popular", "bias")
TUNED = "tuned"
REPORTED = 5  # of the best trials, in a report


@dataclass(frozen=True)
class Tuned:
    name: str  # under which the winner is stored
    leaderboard: Sequence[Trial]
    command: str  # trains the winner again


def train(
    database: Database,
    spec: str,
    settings: Mapping[str, object],
    name: str | None,
    seed: int | None,
    progress: Progress,
) -> str:
    """Returns the name under which the model is stored."""
    with database.reading() as connection:
        algorithm, name, seed = _plan(connection, spec, settings, name, seed)
    with compiler_starting() if "numba" in sys.modules else nullcontext():  # baselines need none
        data = _training_data(database)
    _fit_and_save(database, data, algorithm, name, seed, progress)
    return name


def evaluate(
    database: Database,
    specs: Iterable[str],
    test: Source | None,
    by_time: bool,
    report: str | PathLike[str] | None,
    options: Mapping[str, Any],
) -> list[Evaluation]:
    from recsql import evaluation

    write_report = _reporter(report)
    with database.reading() as connection:
        contenders = _contenders(specs, models.specs(connection))
        data = matrix.snapshot(connection, with_times=by_time)
    ratings, held_out = data.ratings, None
    if test is not None:
        ratings, held_out = _with_test(data, readers.read_ratings([test], readers.ReadOptions()))
    found = evaluation.evaluate(contenders, ratings, test=held_out, by_time=by_time, **options)
    if write_report:
        write_report(found, ratings)
    return found


def tune(
    database: Database,
    goal: Literal["ranking", "rating"],
    trials: int | None,
    k: int,
    liked: Liked | None,
    seed: int,
    report: str | PathLike[str] | None,
    progress: Progress,
) -> Tuned:
    from recsql import evaluation
    from recsql.evaluation.tune import tune as search

    write_report = _reporter(report)
    with database.reading() as connection:
        models.require_changeable(connection, TUNED)
    data = _training_data(database)
    shared: dict[str, Any] = {"k": k, "liked": liked, "seed": seed, "progress": progress}
    found = search(data.ratings, goal=goal, trials=trials, **shared)
    _fit_and_save(database, data, found.winner, TUNED, seed, progress)
    if write_report:
        best = [trial.spec for trial in found.leaderboard if trial.value is not None][:REPORTED]
        contenders = _contenders(best, {})
        shared["liked"] = found.liked
        results = evaluation.evaluate(contenders, data.ratings, test=found.validation, **shared)
        write_report(results, data.ratings)
    # A bare algorithm name could mean a stored model, so one with no settings gets them all.
    spec = algorithms.spec_of(found.winner, full=False)
    spec = spec if ":" in spec else algorithms.spec_of(found.winner)
    command = shlex.join(["recsql", "train", spec, "--name", TUNED, "--seed", str(seed)])
    return Tuned(TUNED, found.leaderboard, command)


def _reporter(
    path: str | PathLike[str] | None,
) -> Callable[[Sequence[Evaluation], Ratings], None] | None:
    """What will write the report. Whatever can stop it does so now, not after the long run."""
    if path is None:
        return None
    from recsql.evaluation.report import require_plotting, write_report

    require_plotting()
    file = Path(path)
    if file.is_dir() or not os.access(file.parent, os.W_OK):
        raise RecsqlError(f"{file} cannot be written. Give --report a file in a writable folder.")
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise RecsqlError(f"A report would overwrite {file}. Give --report a name ending in .html.")
    return partial(write_report, file)


def _plan(
    connection: Connection,
    spec: str,
    settings: Mapping[str, object],
    name: str | None,
    seed: int | None,
) -> tuple[Algorithm, str, int]:
    """What to train, under what name and with what seed. A stored model keeps its own."""
    stored = models.specs(connection)
    algorithm = algorithms.build(spec, settings, stored)
    kind, given = algorithms.name_of(algorithm), spec if spec in stored else spec.partition(":")[0]
    if seed is None:
        seed = (models.find(connection, given).seed if given in stored else None) or 0
    name = given if name is None else name
    if not name.strip() or not name.isprintable():
        raise RecsqlError(f"{name!r} cannot be a model's name. Give --name some visible text.")
    models.require_changeable(connection, name)
    if name in ALGORITHMS and name != kind:
        raise RecsqlError(f"{name} is the name of another algorithm. Choose a different --name.")
    return algorithm, name, operator.index(seed)


def _training_data(database: Database) -> Snapshot:
    with database.writing() as connection:
        matrix.key_tagged_items(connection)
    with database.reading() as connection:
        return matrix.snapshot(connection)


def _fit_and_save(
    database: Database,
    data: Snapshot,
    algorithm: Algorithm,
    name: str,
    seed: int,
    progress: Progress,
) -> None:
    """No lock is held while the model trains; one transaction then swaps it in."""
    model = algorithms.train(algorithm, data.ratings, seed, progress)
    members = [algorithms.name_of(member) for member in getattr(algorithm, "models", ())]
    with database.writing() as connection:
        save_model.save(connection, name, algorithms.spec_of(algorithm), seed, model, data, members)


def _contenders(specs: Iterable[str], stored: Mapping[str, str]) -> dict[str, Algorithm]:
    """The named models, or else all that are stored, followed by the baselines."""
    named = {spec: algorithms.build(spec, stored=stored) for spec in [*specs] or stored}
    return named | {name: algorithms.build(name) for name in BASELINES if name not in named}


def _with_test(data: Snapshot, test: RatingsRead) -> tuple[Ratings, Mask]:
    """The stored ratings and those of a test file together, and which are the file's."""
    stored = data.ratings
    test_users, n_users = _extended(data.users, test.user_ids)
    test_items, n_items = _extended(data.items, test.item_ids)
    users = np.append(stored.users, test_users[test.users])
    items = np.append(stored.items, test_items[test.items])
    pairs = users.astype(np.int64) << 32 | items
    order = np.argsort(pairs, kind="stable")
    if len(both := order[1:][np.diff(pairs[order]) == 0]):
        user, item = data.users.ids[users[both[0]]], data.items.ids[items[both[0]]]
        raise RecsqlError(
            f"{len(both):,} of the test ratings are also in the database (the first: user {user}, "
            f"item {item}), so models would train on them. Import only the training part, or "
            "use --holdout."
        )
    together = replace(
        stored,
        users=users[order],
        items=items[order],
        values=np.append(stored.values, test.values)[order],
        n_users=n_users,
        n_items=n_items,
        times=None,
    )
    return together, order >= len(stored)


def _extended(known: Numbering, ids: list[str]) -> tuple[Indices, int]:
    numbers = dict(known.of_id)
    return np.array([numbers.setdefault(id_, len(numbers)) for id_ in ids], np.int32), len(numbers)
