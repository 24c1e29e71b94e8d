"""Keeps the stored item pairs those that the built-in models should read."""

from recsql.errors import RecsqlError
from recsql.messages.progress import Progress
from recsql.messages.remedies import call
from recsql.store import PAIR_MODELS, Database, choose_pairs


def settle_pairs(database: Database, progress: Progress) -> list[str]:
    """After a write of many ratings, choose the strongest pairs again. Returns notes."""
    notes = []
    try:
        choose_pairs(database, progress)
    except (RecsqlError, MemoryError) as error:  # the ratings are stored, whatever this does
        cause = str(error) or "Out of memory."
        notes.append(f"The strongest pairs were not chosen again: {cause} Run {call('refresh')}.")
    with database.reading() as store:
        notes += store.pairs.notes()
        serving = store.models.find(None)
    if not serving.pairs_stored and serving.name in PAIR_MODELS:
        notes[-1] += f" For quick lists, train a model: {call('train', 'als')}."
    return notes
