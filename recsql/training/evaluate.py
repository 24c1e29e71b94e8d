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
from recsql.core.ratings import Indices, Ratings
from recsql.errors import InputError, ResourceError
from recsql.evaluation import Evaluation
from recsql.evaluation.jobs import LOG_JOBS
from recsql.fitting.pair_weights import MOST_PAIRS
from recsql.messages.remedies import option
from recsql.readers import LogRead, RatingsRead, Source
from recsql.store import BUILT_IN, PAIR_MODELS, Database, ModelInfo, Store


def evaluate(
    database: Database,
    specs: Sequence[str],
    test: Source | None,
    report: str | os.PathLike[str] | None,
    options: Mapping[str, Any],
) -> list[Evaluation]:
    write_report = reporter(report, options["job"])
    read, held_out = None if test is None else readers.read([test], None), None
    with database.reading() as store:
        stored, data = store.models.specs(), store.arrays.snapshot().data
        quick = _quick_built_ins(store.models.find(None), data)
        if read is not None:
            data, held_out = _with_test(store, data, read)
    specs = specs or [name for name in stored if name in quick or name not in BUILT_IN]
    chosen = contenders(specs, stored, data, options["repeats"], options["job"])
    found = evaluation.evaluate(chosen, data, test=held_out, **options)
    if write_report:
        write_report(found, data)
    return found


def _quick_built_ins(any_model: ModelInfo, data: Dataset) -> Sequence[str]:
    """The built-in models that take part without being named."""
    if not any_model.pairs_stored:
        return ()
    return PAIR_MODELS if data.size.most_pairs <= MOST_PAIRS else ["affinity"]


def contenders(
    specs: Iterable[str], stored: Mapping[str, str], data: Dataset, repeats: bool, job: str
) -> dict[str, Algorithm]:
    """The named models, followed by the baselines."""
    named = {spec: algorithms.build(spec, stored=stored) for spec in specs}
    baselines = evaluation.baselines(data, repeats, predictor=job not in LOG_JOBS).items()
    return named | {name: baseline for name, baseline in baselines if name not in named}


def reporter(
    path: str | os.PathLike[str] | None, job: str
) -> Callable[[Sequence[Evaluation], Dataset], None] | None:
    """What will write the report. Whatever can stop it does so now, not after the long run."""
    if path is None:
        return None
    if job in LOG_JOBS:
        raise InputError(f"There is no report for the {job} job. Leave out {option('report')}.")
    from recsql.evaluation.report import require_plotting, write_report

    require_plotting()
    file, give = Path(path), f"Give {option('report')}"
    if file.is_dir() or not os.access(file.parent, os.W_OK):
        raise ResourceError(f"{file} cannot be written. {give} a file in a writable folder.")
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report would overwrite {file}. {give} a name ending in .html.")
    return partial(write_report, file)


def _with_test(
    store: Store, stored: Dataset, read: RatingsRead | LogRead
) -> tuple[Dataset, Ratings]:
    """The stored data with room for a test file's new users and items, and that file's ratings."""
    if isinstance(read, RatingsRead):
        ids = read.user_ids, read.item_ids
        test = Ratings(read.users, read.items, read.values, len(ids[0]), len(ids[1]), read.times)
    else:
        ids, test = (read.users.texts, read.items.texts), store.event_importer.totals(read)
    users, user_ids = _extended(stored.user_ids, ids[0])
    items, item_ids = _extended(stored.item_ids, ids[1])
    users, items, size = users[test.users], items[test.items], (len(user_ids), len(item_ids))
    order = np.lexsort([items, users])
    return (
        replace(stored, n_users=size[0], n_items=size[1], user_ids=user_ids, item_ids=item_ids),
        Ratings(users[order], items[order], test.values[order], *size, test.stamps[order]),
    )


def _extended(known: Sequence[str], ids: list[str]) -> tuple[Indices, list[str]]:
    """The number of each id, with new ones after the known, and all the ids by number."""
    numbers = {id_: number for number, id_ in enumerate(known)}
    return np.array([numbers.setdefault(id_, len(numbers)) for id_ in ids], np.int32), [*numbers]
