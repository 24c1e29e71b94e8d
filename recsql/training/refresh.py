"""Trains the stale models again, each with its own settings and seed."""

from recsql import algorithms
from recsql.errors import RecsqlError
from recsql.progress import Progress
from recsql.rows import Refreshed
from recsql.store import Database
from recsql.training.train import fit_and_save


def refresh(database: Database, progress: Progress) -> list[Refreshed]:
    """The model that serves goes first. One that fails stays as it was, and stops no other."""
    with database.reading() as store:
        stale = [model for model in store.models.listed() if model.stale]
        tested = store.models.under_test()
        found = [Refreshed(model.name, "under test") for model in stale if model.name in tested]
        due = {
            model: store.models.find(model.name).version
            for model in sorted(stale, key=lambda model: not model.default)
            if model.name not in tested
        }
        if not due:
            return found
        database.require_writable()
        snapshot = store.arrays.snapshot()
    for model, version in due.items():
        try:
            algorithm, seed = algorithms.build(model.spec), model.seed or 0
            saved = fit_and_save(database, snapshot, algorithm, model.name, seed, progress, version)
            found.append(Refreshed(model.name, "trained" if saved else "changed meanwhile"))
        except (RecsqlError, MemoryError) as error:
            found.append(Refreshed(model.name, "failed", str(error) or "Out of memory."))
    return found
