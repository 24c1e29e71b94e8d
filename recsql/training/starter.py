"""Trains a model to serve lists where the built-in ones have no stored pairs to read."""

from recsql.core.size import Size
from recsql.errors import RecsqlError
from recsql.progress import Progress
from recsql.remedies import call, option
from recsql.store import PAIR_MODELS, Database

STARTER = "starter"
STALE = 0.1  # the share of its ratings that must change before it is trained again
EASE_ITEMS = 10_000  # all that `ease` takes in by default
KNN_ROWS_A_RATING = 2_000  # joined rows; past this, comparing items costs more than factorizing


def stand_in_for_pairs(database: Database, progress: Progress) -> list[str]:
    """Train or renew that model if it is needed. Returns notes; none if pairs are stored."""
    with database.reading() as store:
        if store.models.find(None).pairs_stored:
            return []
        size, limit = store.ratings.size(), store.ratings.max_pairs()
        automatic = store.models.are_automatic()
        serving = next(model for model in store.models.listed() if model.default)
    if not limit:
        advice = f" For quick lists, train a model: {call('train', suited_to(size))}."
        slow = serving.name in PAIR_MODELS
        return [f"No item pairs are stored ({option('max_pairs', 0)}).{advice * slow}"]
    notes = [
        f"No item pairs are stored: there could be {size.most_pairs:,}, and "
        f"{option('max_pairs')} is {limit:,}. To store them, run {call('rebuild', max_pairs=...)}."
    ]
    stale = serving.name == STARTER and serving.changes_since > STALE * (serving.trained_on or 0)
    if automatic and (serving.name in PAIR_MODELS or stale):
        from recsql.training.train import train

        try:
            train(database, suited_to(size), {}, STARTER, 0, progress)
            notes.insert(0, f"Trained {STARTER} ({suited_to(size)}) in place of the item pairs.")
        except (RecsqlError, MemoryError) as error:  # the ratings are stored, whatever this does
            notes.insert(0, f"No model could be trained. {str(error) or 'Out of memory.'}")
    return notes


def suited_to(size: Size) -> str:
    """The spec of the most accurate ranking model that trains in about the time of the import."""
    if size.items <= EASE_ITEMS:
        return "ease:k=300"  # a bare name could mean a stored model
    if size.joined_rows > KNN_ROWS_A_RATING * size.ratings:
        return "als:factors=64"
    return "item-knn:mode=ranking"
