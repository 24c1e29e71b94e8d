"""Reads the ratings, the log and the catalogue into one `Dataset`."""

import numpy as np
from sqlalchemy import Connection, select

from recsql.core.dataset import Dataset
from recsql.core.log import Log
from recsql.core.ratings import Indices
from recsql.resources import sql
from recsql.store.base import bulk, quick
from recsql.store.base.schema import item_keys, state, user_keys
from recsql.store.items import catalogue
from recsql.store.log import load_log
from recsql.store.ratings import packing
from recsql.store.ratings.numbering import Numbering, Snapshot


def snapshot(connection: Connection, timed: bool = True) -> Snapshot:
    """Without `timed` the log is left out, which is quicker for a model that ignores time."""
    users, items = Numbering.of(connection, user_keys), Numbering.of(connection, item_keys)
    log, users = load_log.load(connection, users, items) if timed else (Log.empty(), users)
    users_of, items_of, values, times = packing.all_ratings(connection)
    rows, columns = users.of_keys(users_of), items.of_keys(items_of)
    order = np.argsort(rows.astype(np.int64) << 32 | columns)
    data = Dataset(
        rows[order],
        columns[order],
        values[order],
        len(users),
        len(items),
        times[order],
        user_ids=users.ids,
        item_ids=items.ids,
        log=log,
        totalled=bool(connection.scalar(select(state.c.totalled))),
        neighbors=connection.scalar(select(state.c.neighbors).filter_by(pairs_cut=True)),
        titles=catalogue.titles_of(connection),
        item_tags=item_tags(connection, items),
    )
    changes = select(state.c.changes, state.c.catalogue_changes + state.c.log_changes)
    return Snapshot(data, users, items, *connection.execute(changes).one())


def item_tags(connection: Connection, items: Numbering) -> Indices:
    """A sorted row for each tag of each item: the item's number and the tag's."""
    numbered = quick.run(connection, sql("queries/numbered_tags"))
    tagged, tags = bulk.columns_of(numbered, "ii")
    rows = np.column_stack([items.of_keys(tagged), tags])
    return rows[np.lexsort(rows.T[::-1])]
