"""The fast path for a file that has no ratings yet: no triggers, and nothing to compare with."""

from __future__ import annotations

from collections import Counter
from contextlib import ExitStack

import numpy as np
from sqlalchemy import Connection

from recsql.core.ratings import Floats, Indices
from recsql.core.size import Size
from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.selfjoin import Triples
from recsql.store.base import bulk, definitions
from recsql.store.base.schema import keyed_ratings
from recsql.store.pairs import pair_state
from recsql.store.pairs.pair_table import PairTable
from recsql.store.ratings import derived, packing


def write_first_ratings(
    connection: Connection,
    users: Indices,
    items: Indices,
    values: Floats,
    times: Floats,
    progress: Progress,
) -> Counter[str]:
    """All the ratings are in these arrays, so the self-join can run while they are written."""
    pairs, counts = PairTable(connection), np.bincount(users)
    size = Size(len(values), int(np.count_nonzero(np.bincount(items))), int(counts @ counts))
    with ExitStack() as joining:
        with (
            definitions.suspended(connection, *pair_state.PAIR_TRIGGERS),
            derived.without_triggers(connection, size.ratings),
        ):
            bulk.insert(
                connection,
                keyed_ratings,
                user_key=users,
                item_key=items,
                rating=values,
                rated_at=times,
            )
            # Started any sooner, the join would compete with that insert for the GIL.
            started = pairs.joining(size, ratings=Triples(users, items, values))
            join = joining.enter_context(started)
            connection.exec_driver_sql(sql("batch/fill_ratings"))
        packing.pack_ratings(connection, (users, items, values, times))
        pairs.store(join, progress)
    return Counter(added=size.ratings)
