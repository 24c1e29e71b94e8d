"""All that `train`, `evaluate` and `tune` learn from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from recsql.core.log import Log
from recsql.core.ratings import Indices, Ratings


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Ratings):
    """The ratings and their times, with what else is known of the users and items.

    `select` keeps all of that, so a training part is a `Dataset` too.
    """

    user_ids: Sequence[str] = ()  # by number
    item_ids: Sequence[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # by item id
    item_tags: Indices = field(default_factory=lambda: np.empty((0, 2), np.int32))  # (item, tag)
    log: Log = field(default_factory=Log.empty)
    totalled: bool = False  # whether the ratings are the log's totals, and not stars
