"""Chooses the strongest pairs again, and trains the stale models with their own settings."""

from recsql import algorithms
from recsql.errors import RecsqlError
from recsql.messages.progress import Progress
from recsql.rows import Refreshed
from recsql.store import Database, choose_pairs
from recsql.training.train import fit_and_save


def refresh(database: Database, progress: Progress) -> list[Refreshed]:
    """A model that fails stays as it was, and stops no other."""
    return _refresh_pairs(database, progress) + _refresh_models(database, progress)


def _refresh_pairs(database: Database, progress: Progress) -> list[Refreshed]:
    """Choosing the strongest pairs is all the training that `affinity` has."""
    try:
        return [Refreshed("affinity", "trained")] if choose_pairs(database, progress) else []
    except (RecsqlError, MemoryError) as error:
        return [_failed("affinity", error)]


def _refresh_models(database: Database, progress: Progress) -> list[Refreshed]:
    """The model that serves goes first."""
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
            found.append(_failed(model.name, error))
    return found


def _failed(name: str, error: Exception) -> Refreshed:
    return Refreshed(name, "failed", str(error) or "Out of memory.")
