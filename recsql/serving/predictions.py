"""Predicted ratings: in SQL for a few pairs, by arrays for many."""

from collections.abc import Sequence
from functools import cache, partial
from math import isnan
from operator import itemgetter

from recsql.rows import Prediction
from recsql.store import ModelInfo, Store, Subject

MANY_PAIRS = 5_000  # as many as SQL answers while the arrays load
MANY_ITEMS = 40_000  # past this, they take longer to load in proportion
ROWS_A_PAIR = 500  # of item pairs, that are loaded in the time that SQL takes for one prediction


def predict(store: Store, pairs: Sequence[tuple[str, str]], model: str | None) -> list[Prediction]:
    """A prediction for each user id and item name. One that is unknown gets no score."""
    model_of = cache(partial(store.models.find, model, job="rating"))
    usual = model_of(None)
    merged = store.merges.of_users([user for user, _ in pairs])
    pairs = [(merged.get(user, user), name) for user, name in pairs]
    users = {
        id_: key for id_ in {user for user, _ in pairs} if (key := store.ratings.user_key(id_))
    }
    items = {
        name: item for name in {name for _, name in pairs} if (item := store.catalogue.match(name))
    }
    known = [(user, name) for user, name in pairs if user in users and name in items]
    known.sort(key=itemgetter(1))  # an item's pages are then read once
    if _arrays_pay(store, usual, len(known)):
        scores = _by_arrays(store, model, [(user, items[name].id) for user, name in known])
    else:
        scores = [
            store.scores.predict(model_of(user), Subject(user, users[user]), items[name])
            for user, name in known
        ]
    found = {
        (user, name): Prediction(user, items[name].id, _clipped(score, model_of(user)))
        for (user, name), score in zip(known, scores, strict=True)
    }
    return [found.get(pair) or Prediction(*pair, None) for pair in pairs]


def _by_arrays(store: Store, model: str | None, pairs: list[tuple[str, str]]) -> list[float | None]:
    """For user and item ids that are all known."""
    import numpy as np

    from recsql.serving.snapshot import ServingModels, Snapshot

    models = ServingModels(store, model, job="rating")
    snapshot = Snapshot(store, models.read_the_log)
    users = np.array([snapshot.users.of_id[user] for user, _ in pairs], np.int32)
    items = np.array([snapshot.items.of_id[item] for _, item in pairs], np.int32)
    scores = np.full(len(pairs), np.nan)
    for _, scorer, served in models.scorers(snapshot):
        rows = served[users]
        scores[rows] = scorer.predictions(users[rows], items[rows])
    return [None if isnan(score) else score for score in scores.tolist()]


def _arrays_pay(store: Store, model: ModelInfo, pairs: int) -> bool:
    """The arrays of a built-in model hold all its item pairs, at some 100 bytes each."""
    if pairs < MANY_PAIRS or model.joins_ratings:
        return False
    if model.reads_pairs:
        return pairs >= MANY_PAIRS + store.pairs.most_rows() / ROWS_A_PAIR
    return pairs >= MANY_PAIRS * store.ratings.size().items / MANY_ITEMS


def _clipped(score: float | None, model: ModelInfo) -> float | None:
    """A predicted rating stays on the scale of the ratings that the model knows."""
    if score is None or not model.predicts_ratings or model.lowest is None or model.highest is None:
        return score
    return min(max(score, model.lowest), model.highest)
