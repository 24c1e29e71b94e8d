"""Recomputes everything that is derived from the events and the ratings."""

from sqlalchemy import Connection, select, true

from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.rows import RebuildSummary
from recsql.selfjoin.engine import Engine
from recsql.store.base import definitions
from recsql.store.base.schema import (
    item_keys,
    keyed_ratings,
    packed_ratings,
    ratings,
    user_keys,
)
from recsql.store.log import trend
from recsql.store.pairs import pair_state
from recsql.store.pairs.pair_table import PairTable
from recsql.store.ratings import derived, packing
from recsql.store.writes.totals import EventTotals


def rebuild(connection: Connection, engine: Engine, progress: Progress) -> RebuildSummary:
    with trend.suspended(connection) as changed:
        changed.add_all()
        if derived.count_miscopied(connection):
            _refill_keyed_ratings(connection)
        derived.recount(connection)
        connection.execute(packed_ratings.delete())
        packing.pack_ratings(connection)
        totals = EventTotals(connection)
        if totals.check():
            with totals.deferred():
                totals.mark_all_stale()
                totals.update(progress)
        return PairTable(connection).replace(progress, engine)


def _refill_keyed_ratings(connection: Connection) -> None:
    for keys, id_ in (user_keys, ratings.c.user_id), (item_keys, ratings.c.item_id):
        new = keys.insert().prefix_with("OR IGNORE")
        connection.execute(new.from_select([id_.name], select(id_).distinct()))
    with (
        definitions.suspended(connection, *pair_state.PAIR_TRIGGERS),
        derived.without_triggers(connection, 1),
    ):
        connection.execute(keyed_ratings.delete())
        connection.exec_driver_sql(sql("ratings/fill_keyed_ratings"))
    derived.fold_in(connection, true())
