"""Measures models on the stored dataset, and writes the report."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from recsql import algorithms, evaluation, readers
from recsql.algorithms import Algorithm
from recsql.core.dataset import Dataset
from recsql.core.ratings import Indices, Mask
from recsql.errors import InputError, ResourceError
from recsql.evaluation import Evaluation
from recsql.readers import RatingsRead, Source
from recsql.remedies import option
from recsql.store import BUILT_IN, Database

BASELINES = ("popular", "bias")


def evaluate(
    database: Database,
    specs: Sequence[str],
    test: Source | None,
    report: str | os.PathLike[str] | None,
    options: Mapping[str, Any],
) -> list[Evaluation]:
    write_report = reporter(report)
    with database.reading() as store:
        stored, data = store.models.specs(), store.arrays.snapshot().data
        # Unless they are named, the built-in models take part only if their pairs are stored.
        slow = () if store.models.find(None).pairs_stored else BUILT_IN
    chosen = contenders(specs or [name for name in stored if name not in slow], stored)
    held_out = None
    if test is not None:
        data, held_out = _with_test(data, readers.read_ratings([test], None))
    found = evaluation.evaluate(chosen, data, test=held_out, **options)
    if write_report:
        write_report(found, data)
    return found


def contenders(specs: Iterable[str], stored: Mapping[str, str]) -> dict[str, Algorithm]:
    """The named models, followed by the baselines."""
    named = {spec: algorithms.build(spec, stored=stored) for spec in specs}
    return named | {name: algorithms.build(name) for name in BASELINES if name not in named}


def reporter(
    path: str | os.PathLike[str] | None,
) -> Callable[[Sequence[Evaluation], Dataset], None] | None:
    """What will write the report. Whatever can stop it does so now, not after the long run."""
    if path is None:
        return None
    from recsql.evaluation.report import require_plotting, write_report

    require_plotting()
    file, give = Path(path), f"Give {option('report')}"
    if file.is_dir() or not os.access(file.parent, os.W_OK):
        raise ResourceError(f"{file} cannot be written. {give} a file in a writable folder.")
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report would overwrite {file}. {give} a name ending in .html.")
    return partial(write_report, file)


def _with_test(stored: Dataset, test: RatingsRead) -> tuple[Dataset, Mask]:
    """The stored ratings and those of a test file together, and which are the file's."""
    test_users, user_ids = _extended(stored.user_ids, test.user_ids)
    test_items, item_ids = _extended(stored.item_ids, test.item_ids)
    users = np.append(stored.users, test_users[test.users])
    items = np.append(stored.items, test_items[test.items])
    pairs = users.astype(np.int64) << 32 | items
    order = np.argsort(pairs, kind="stable")
    if len(both := order[1:][np.diff(pairs[order]) == 0]):
        raise InputError(
            f"{len(both):,} of the test ratings are also in the database (the first: user "
            f"{user_ids[users[both[0]]]}, item {item_ids[items[both[0]]]}), so models would train "
            f"on them. Import only the training part, or use {option('holdout')}."
        )
    together = replace(
        stored,
        users=users[order],
        items=items[order],
        values=np.append(stored.values, test.values)[order],
        times=None if stored.times is None else np.append(stored.times, test.times)[order],
        n_users=len(user_ids),
        n_items=len(item_ids),
        user_ids=user_ids,
        item_ids=item_ids,
    )
    return together, order >= len(stored)


def _extended(known: Sequence[str], ids: list[str]) -> tuple[Indices, list[str]]:
    """The number of each id, with new ones after the known, and all the ids by number."""
    numbers = {id_: number for number, id_ in enumerate(known)}
    return np.array([numbers.setdefault(id_, len(numbers)) for id_ in ids], np.int32), [*numbers]
