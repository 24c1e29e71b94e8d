"""Adds the events that a reader has read to the log, less those that it has already."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, column, func, select, table

from recsql.core.log import Log
from recsql.core.ratings import Floats, Mask, Offsets
from recsql.errors import InputError
from recsql.remedies import option
from recsql.resources import sql
from recsql.store import bulk, definitions, derived, quick
from recsql.store.events import EventTable
from recsql.store.schema import ROWID, events, stale_pairs

if TYPE_CHECKING:
    from recsql.readers import LogRead

_ARRIVING = table("arriving", *map(column, events.c.keys()))
_TRIGGERS = ("event_before_insert", "event_after_insert")
_BLOCK = 500_000  # events whose texts are laid out at once


def weighed(connection: Connection, read: LogRead) -> tuple[Floats, Log]:
    """The amounts to store, and all the events with their worth, under the reader's numbers.

    A kind that has none stops the import, if it has an item.
    """
    kinds = EventTable(connection).kinds(read.kinds.texts)
    weights = np.array([*(kinds[name].weight for name in read.kinds.texts), 1], float)
    found = weights[read.kinds.codes]
    unfamiliar = np.unique(read.kinds.codes[np.isnan(found) & (read.items.codes >= 0)])
    if names := [read.kinds.texts[code] for code in unfamiliar[:10]]:
        shown = ", ".join(f'"{name}"' for name in names)
        example = option("weight", {names[0]: 0})
        more = f" and {len(unfamiliar) - 10:,} more" * (len(unfamiliar) > 10)
        raise InputError(
            f"Events of these kinds have no weight: {shown}{more}. Nothing was imported. Say what "
            f"each counts for, where a view is 1 and a purchase 5: {example}."
        )
    # An export may mark a return twice, by its kind and by a minus sign.
    amounts = np.where((found < 0) & (not read.is_export), abs(read.amounts), read.amounts)
    worth = np.nan_to_num(found) * amounts
    return amounts, Log(read.users.codes, read.items.codes, worth, read.times, read.baskets.codes)


def add_events(connection: Connection, read: LogRead, amounts: Floats, stale: bool) -> Mask:
    """Returns which of them were new. With `stale`, their pairs are marked so."""
    last = connection.scalar(select(func.max(ROWID)).select_from(events)) or 0
    may_repeat = last or len(read.starts) > 1
    new = _are_new(connection, read, amounts) if may_repeat else np.ones(len(amounts), bool)
    rows = np.flatnonzero(new)
    many = derived.without_indexes(connection, events) if len(rows) > last / 4 else nullcontext()
    with definitions.suspended(connection, *_TRIGGERS), many:
        _insert(connection, events, read, amounts, rows)
    if stale:
        pairs = select(events.c.user_id, events.c.item_id).where(last < ROWID).distinct()
        connection.execute(stale_pairs.insert().from_select([*stale_pairs.c], pairs))
    return new


def _are_new(connection: Connection, read: LogRead, amounts: Floats) -> Mask:
    """Real logs have equal lines, so of each event the file keeps the most that any source had."""
    texts = read.users, read.items, read.kinds, read.baskets
    event = _groups([*(each.codes for each in texts), amounts, read.times])
    source = np.searchsorted(read.starts, np.arange(len(event)), side="right")
    copy = _places(_groups([event, source]))
    connection.exec_driver_sql(sql("log/create_arriving"))
    _insert(connection, _ARRIVING, read, amounts, np.unique(event, return_index=True)[1])
    (stored,) = bulk.columns_of(quick.run(connection, sql("log/count_stored")), "q")
    connection.exec_driver_sql("DROP TABLE temp.arriving")
    return (copy >= stored[event]) & (_places(_groups([event, copy])) == 0)


def _groups(columns: Sequence[NDArray[Any]]) -> Offsets:
    """A number from 0 for each distinct row, in their sorted order."""
    groups = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        codes = (
            values + 1 if values.dtype.kind == "i" else np.unique(values, return_inverse=True)[1]
        )
        if int(groups.max()) * int(codes.max()) > 2**60:
            groups = np.unique(groups, return_inverse=True)[1]
        groups = groups * (int(codes.max()) + 1) + codes
    return np.unique(groups, return_inverse=True)[1]


def _places(groups: Offsets) -> Offsets:
    """How many rows of the same group come before each."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return places


def _insert(
    connection: Connection, into: Any, read: LogRead, amounts: Floats, rows: Offsets
) -> None:
    coded = {
        "user_id": read.users,
        "item_id": read.items,
        "kind": read.kinds,
        "basket_id": read.baskets,
    }
    # NaN is stored as NULL too, and binds far sooner than None.
    texts = {
        name: np.array([*each.texts, np.nan], object) for name, each in coded.items() if each.texts
    }
    for start in range(0, len(rows), _BLOCK):
        some = rows[start : start + _BLOCK]
        columns = {name: texts[name][coded[name].codes[some]] for name in texts}
        bulk.insert(connection, into, acted_at=read.times[some], amount=amounts[some], **columns)
