"""The users who are most likely to want an item."""

import numpy as np

from recsql.rows import Prospect
from recsql.serving.snapshot import Snapshot
from recsql.store import Item, ModelInfo, Store


def audience(store: Store, model: ModelInfo, item: Item, n: int) -> list[Prospect]:
    """Those in whose lists the item could be, by its score there. Ties go to the lower id."""
    snapshot = Snapshot(store, model.reads_times)
    data, user_numbers, number = snapshot.data, snapshot.users.of_id, snapshot.items.of_id[item.id]
    if not len(data):
        return []
    eligible = data.user_counts > 0
    eligible[data.users[data.items == number]] = model.repeats
    refusers = (user for user, items in store.events.all_turned_down().items() if item.id in items)
    eligible[[user_numbers[user] for user in refusers if user in user_numbers]] = False
    users = np.flatnonzero(eligible)
    scores = snapshot.scorer(model).pairs(users, np.full(len(users), number))
    best = np.argsort(-scores.round(9), kind="stable")[: min(n, np.isfinite(scores).sum())]
    rows = enumerate(zip(users[best].tolist(), scores[best].tolist(), strict=True), 1)
    return [
        Prospect(item.id, rank, snapshot.users.ids[user], score, model.name)
        for rank, (user, score) in rows
    ]
