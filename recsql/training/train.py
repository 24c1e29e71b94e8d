"""Trains one model and stores it."""

from __future__ import annotations

import operator
import sys
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING

from recsql import algorithms
from recsql.algorithms import ALGORITHMS, Algorithm
from recsql.core.parallel import compiler_starting
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.store import Database, Store, Version

if TYPE_CHECKING:
    from recsql.store.ratings.numbering import Snapshot

PATIENCE = 3600  # seconds that a finished model waits for another writer, rather than be lost


def train(
    database: Database,
    spec: str,
    settings: Mapping[str, object],
    name: str | None,
    seed: int | None,
    progress: Progress,
) -> str:
    """Returns the name under which the model is stored."""
    database.require_writable()
    with database.reading() as store:
        algorithm, name, seed = _plan(store, spec, settings, name, seed)
        with (
            compiler_starting() if "numba" in sys.modules else nullcontext()
        ):  # baselines need none
            snapshot = store.arrays.snapshot()
    fit_and_save(database, snapshot, algorithm, name, seed, progress)
    return name


def fit_and_save(
    database: Database,
    snapshot: Snapshot,
    algorithm: Algorithm,
    name: str,
    seed: int,
    progress: Progress,
    replacing: Version | None = None,
) -> bool:
    """No lock is held while the model trains; one transaction then swaps it in.

    Returns False, having saved nothing, if the model that it was `replacing` has gone meanwhile.
    """
    model = algorithms.train(algorithm, snapshot.data, seed, progress)
    if snapshot.data.totalled and model.predicts_ratings:
        warnings.warn(
            f"{algorithms.name_of(algorithm)} predicts stars, which does not suit totals. "
            "For lists, train a model that ranks, such as ease.",
            stacklevel=4,
        )
    members = [algorithms.name_of(member) for member in getattr(algorithm, "models", ())]
    progress("Saving, once the file is free", 0, 0)
    with database.writing(patience=PATIENCE) as store:
        if replacing and replacing not in store.models.versions():
            return False
        store.arrays.save_model(model, snapshot, name, algorithms.spec_of(algorithm), seed, members)
    return True


def _plan(
    store: Store, spec: str, settings: Mapping[str, object], name: str | None, seed: int | None
) -> tuple[Algorithm, str, int]:
    """What to train, under what name and with what seed. A stored model keeps its own."""
    stored = store.models.specs()
    algorithm = algorithms.build(spec, settings, stored)
    kind, given = algorithms.name_of(algorithm), spec if spec in stored else spec.partition(":")[0]
    if seed is None:
        seed = (store.models.find(given).seed if given in stored else None) or 0
    name = given if name is None else name
    if not name.strip() or not name.isprintable():
        raise InputError(f"{name!r} cannot be a model's name. Give {option('name')} visible text.")
    store.models.require_changeable(name)
    if name in ALGORITHMS and name != kind:
        raise InputError(f"{name} is the name of another algorithm. Give another {option('name')}.")
    return algorithm, name, operator.index(seed)
