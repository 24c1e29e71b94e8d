"""Writes ratings that a reader has read, through the triggers or around them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sqlalchemy import Connection

from recsql.core.ratings import Indices
from recsql.progress import Progress
from recsql.readers.collect import RatingsRead
from recsql.resources import sql
from recsql.rows import ImportSummary
from recsql.selfjoin import Triples
from recsql.store import bulk, definitions, pairs

# Costs in microseconds, measured on two cores. Only their ratios matter.
TRIGGER_RATING = 40
TRIGGER_TERM = 4
REBUILD_JOINED_ROW = 0.01
REBUILD_PAIR = 0.5
REBUILD_RATING = 0.5
NOT_WORTH_WEIGHING = 200_000

WRITING = "Writing ratings"
RATING_BYTES = 45  # besides its ids
RATING_TRIGGERS = (
    "rating_before_insert",
    "rating_before_update",
    "rating_after_insert",
    "rating_after_update",
    "rating_after_delete",
    *pairs.MIRROR_TRIGGERS,
)


def import_ratings(
    connection: Connection,
    read: RatingsRead,
    replace: bool,
    max_pairs: int | None,
    progress: Progress,
) -> ImportSummary:
    """Add the ratings, or with `replace` make them the only ones, and leave the pairs current."""
    id_bytes = sum(sum(map(len, ids)) / len(ids) for ids in (read.user_ids, read.item_ids))
    bulk.require_space(connection, int(len(read.values) * (RATING_BYTES + id_bytes)), "Free some.")
    limit = pairs.max_pairs(connection, max_pairs)
    first = not connection.exec_driver_sql("SELECT EXISTS (SELECT 1 FROM ratings)").scalar()
    users = _keys(connection, "user", read.user_ids)[read.users]
    items = _keys(connection, "item", read.item_ids)[read.items]
    incoming = Triples(users, items, read.values)
    if first:
        fates, notes = _first_import(connection, read, incoming, limit, progress)
    else:
        fates = _stage(connection, read, incoming, replace)
        notes = [] if replace else _scale_notes(connection, read)
        notes += _later_import(connection, fates, limit, max_pairs is not None, progress)
        with bulk.without_wiping(connection):
            connection.exec_driver_sql("DROP TABLE temp.incoming")
    return ImportSummary(
        added=fates["added"],
        changed=fates["changed"],
        unchanged=fates["unchanged"] + fates["retimed"],
        older=fates["older"],
        removed=fates["removed"],
        repeated=read.repeated,
        skipped=read.skipped,
        notes=read.notes + notes,
    )


def _keys(connection: Connection, noun: str, ids: list[str]) -> Indices:
    """The key of each id. Giving one first also tells the triggers that an id like 7.0 is meant."""
    listed = (json.dumps(ids, ensure_ascii=False),)
    table, id_ = f"{noun}_keys", f"{noun}_id"
    connection.exec_driver_sql(
        f"INSERT INTO {table} ({id_}) SELECT value FROM json_each(?)"
        f" WHERE value NOT IN (SELECT {id_} FROM {table})",
        listed,
    )
    query = f"SELECT {noun}_key FROM json_each(?) CROSS JOIN {table} ON {id_} = value"
    return bulk.fetch(connection, query, "i", listed)[0]


def _stage(
    connection: Connection, read: RatingsRead, incoming: Triples, replace: bool
) -> Counter[str]:
    """Put the ratings in a temporary table, and count what will become of them."""
    connection.exec_driver_sql(sql("queries/create_incoming"))
    bulk.insert(
        connection, "incoming (user_key, item_key, rating, rated_at)", *incoming, read.times
    )
    connection.exec_driver_sql(sql("queries/judge_incoming"), {"replace": replace})
    if replace:
        connection.exec_driver_sql(sql("queries/add_outgoing"))
    rows = connection.exec_driver_sql("SELECT fate, count(*) FROM incoming GROUP BY fate")
    return Counter(dict(rows.all()))


def _scale_notes(connection: Connection, read: RatingsRead) -> list[str]:
    """Stars out of ten among stars out of five would skew every score without an error."""
    low, high = float(read.values.min()), float(read.values.max())
    parameters = {"low": low, "high": high}
    if connection.exec_driver_sql(sql("queries/scale_covers"), parameters).scalar():
        return []
    return [
        f"These ratings run from {low:g} to {high:g}, beyond all those stored before. "
        "If they are on another scale, convert them and import them again."
    ]


def _first_import(
    connection: Connection, read: RatingsRead, incoming: Triples, limit: int, progress: Progress
) -> tuple[Counter[str], list[str]]:
    """The ratings to come are all known, so the self-join can run while they are written."""
    counts = np.bincount(read.users)
    data = pairs.Size(len(read.values), len(counts), len(read.item_ids), int(counts @ counts))

    def write() -> None:
        user_ids, item_ids = (np.array(ids, object) for ids in (read.user_ids, read.item_ids))
        with _without_triggers(connection, data.ratings, progress):
            rows = user_ids[read.users], item_ids[read.items], read.values, read.times
            bulk.insert(connection, "ratings (user_id, item_id, rating, rated_at)", *rows)
            del rows  # the self-join needs the memory
            progress(WRITING, 1, 3)
            bulk.insert(connection, "keyed_ratings", *incoming)

    rebuilt = pairs.replace(connection, data, limit, pairs.Engine(), progress, incoming, write)
    return Counter(added=data.ratings), rebuilt.notes


def _later_import(
    connection: Connection, fates: Counter[str], limit: int, new_limit: bool, progress: Progress
) -> list[str]:
    was_stored = definitions.pairs_are_stored(connection)
    cost = TRIGGER_RATING * _writes(fates)
    if was_stored:
        cost += TRIGGER_TERM * connection.exec_driver_sql(sql("queries/trigger_cost")).scalar_one()
    if cost <= NOT_WORTH_WEIGHING or cost <= _rebuild_cost(connection, was_stored):
        _write(connection, fates)
        if not new_limit and cost <= NOT_WORTH_WEIGHING:
            return []  # measuring the whole database would cost more than this import did
        data = pairs.size(connection)
        if was_stored and data.fits(limit):
            return []
    else:
        _write_in_bulk(connection, fates, progress)
        data = pairs.size(connection)
    return pairs.replace(connection, data, limit, pairs.Engine(), progress).notes


def _rebuild_cost(connection: Connection, with_pairs: bool) -> float:
    data = pairs.size(connection)
    of_pairs = REBUILD_JOINED_ROW * data.joined_rows + REBUILD_PAIR * data.most_pairs
    return REBUILD_RATING * data.ratings + with_pairs * of_pairs


def _writes(fates: Counter[str]) -> int:
    return fates["added"] + fates["changed"] + fates["removed"]


def _write(connection: Connection, fates: Counter[str]) -> None:
    # Additions go first: a user who had no rating for a moment would lose their trained factors.
    connection.exec_driver_sql(sql("queries/write_incoming"))
    if fates["retimed"]:
        connection.exec_driver_sql(sql("queries/retime_incoming"))
    if fates["removed"]:
        connection.exec_driver_sql(sql("queries/delete_outgoing"))


def _write_in_bulk(connection: Connection, fates: Counter[str], progress: Progress) -> None:
    run = connection.exec_driver_sql
    with _without_triggers(connection, _writes(fates), progress):
        _write(connection, fates)
        progress(WRITING, 1, 3)
        run(sql("queries/mirror_incoming"))
        if fates["removed"]:
            run(sql("queries/unmirror_outgoing"))
    if fates["changed"] or fates["removed"]:
        run(sql("queries/fold_in_incoming"))


@contextmanager
def _without_triggers(connection: Connection, writes: int, progress: Progress) -> Iterator[None]:
    """The block writes `ratings` and their mirror. This then does the triggers' counting."""
    run = connection.exec_driver_sql
    index = run("SELECT sql FROM sqlite_master WHERE name = 'keyed_ratings_by_item'").scalar_one()
    with definitions.suspended(connection, *RATING_TRIGGERS):
        progress(WRITING, 0, 3)
        run("DROP INDEX keyed_ratings_by_item")  # sorting once beats inserting at random
        yield
        progress(WRITING, 2, 3)
        run(index)
    pairs.recount(connection)
    run("UPDATE state SET changes = changes + ?", (writes,))
    progress(WRITING, 3, 3)
