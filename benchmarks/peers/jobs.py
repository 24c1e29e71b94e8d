"""A peer for each of the `cart`, `next` and `again` jobs, with the settings to choose among.

Carts go to implicit. The other two are the field's plain baselines, written here.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix

from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats

Score = Callable[[Dataset, int], Floats]  # of every item, for one of the requests; 0 is no score
Fit = Callable[[Dataset], Score]


def basket_neighbors(kind: str, neighbors: int, train: Dataset) -> Score:
    """One of implicit's item-item models, with baskets as its users."""
    from implicit import nearest_neighbours

    log = train.log.select((train.log.baskets >= 0) & (train.log.worth > 0))
    shape = (log.baskets.max() + 1, train.n_items)
    lines = csr_matrix((np.ones(len(log)), (log.baskets, log.items)), shape=shape)
    model = getattr(nearest_neighbours, f"{kind}Recommender")(K=neighbors)
    model.fit(lines.sign(), show_progress=False)

    def score(requests: Dataset, request: int) -> Floats:
        cart = requests.of_user(request).items
        scores = np.asarray(model.similarity[cart].sum(axis=0)).ravel()
        scores[cart] = 0
        return scores

    return score


def session_knn(neighbors: int, decay: float, train: Dataset) -> Score:
    """Add up the items of the past sessions that are most like the visit, by cosine.

    The visit's item k steps back weighs 1 / k ** decay. A user is a session.
    """
    sessions = train.matrix(np.ones(len(train)))
    by_item, norms = sessions.T.tocsr(), np.sqrt(train.user_counts.clip(min=1))

    def score(requests: Dataset, request: int) -> Floats:
        visit = requests.of_user(request)
        latest_first = visit.items[np.argsort(-visit.stamps)]
        likeness = np.arange(1.0, len(visit) + 1) ** -decay @ by_item[latest_first] / norms
        sharing = np.flatnonzero(likeness)
        nearest = sharing[np.argsort(-likeness[sharing], kind="stable")[:neighbors]]
        return likeness[nearest] @ sessions[nearest]

    return score


def personal_frequency(train: Dataset) -> Score:
    """The user's own items by how often they took them, and then by how many others did."""
    log = train.log.select((train.log.users >= 0) & (train.log.worth > 0))
    shape = (train.n_users, train.n_items)
    counts = csr_matrix((np.ones(len(log)), (log.users, log.items)), shape=shape)

    def score(requests: Dataset, user: int) -> Floats:
        own, scores = requests.of_user(user).items, np.zeros(train.n_items)
        scores[own] = (counts[user].toarray()[0] + train.item_counts / (train.n_users + 1))[own]
        return scores

    return score


GRIDS: Mapping[str, Mapping[str, Fit]] = {
    "cart": {
        f"implicit {kind}, K={neighbors}": partial(basket_neighbors, kind, neighbors)
        for kind in ("Cosine", "TFIDF", "BM25")
        for neighbors in (5, 20, 100)
    },
    "next": {
        f"Session kNN, k={neighbors}, decay={decay}": partial(session_knn, neighbors, decay)
        for neighbors in (100, 500)
        for decay in (0, 1, 2)
    },
    "again": {"Personal top frequency": personal_frequency},
}
