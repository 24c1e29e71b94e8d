"""Users who have far more items than a person would. The view `crawlers` has the same rule.

One such user makes much of the catalogue look related, so models do not learn from them. They are
still served like anyone else.
"""

import numpy as np

from recsql.core.ratings import Indices, Mask

_FEWEST_ITEMS = 200
_TIMES_THE_MEAN = 50
_SHARE_OF_CATALOGUE = 0.1


def by_crawlers(users: Indices, items: Indices) -> Mask:
    """Marks the ratings that crawlers made, given the user and the item of each rating."""
    counts = np.bincount(users)
    mean = len(users) / max(int(np.count_nonzero(counts)), 1)
    limit = max(_FEWEST_ITEMS, _TIMES_THE_MEAN * mean)
    if counts.max(initial=0) <= limit:
        return np.zeros(len(users), bool)
    return counts[users] > max(limit, _SHARE_OF_CATALOGUE * np.count_nonzero(np.bincount(items)))
