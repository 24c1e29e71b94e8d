"""Reads and writes many rows of `events` at once, as arrays."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Connection, func, select

from recsql.core.event_arrays import TEXT_COLUMNS, EventArrays, Vocabulary
from recsql.core.log import Log
from recsql.core.ratings import Floats
from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.resources import sql
from recsql.store.base import bulk, definitions, keys, quick
from recsql.store.base.large_writes import without_indexes
from recsql.store.base.schema import ROWID, events, state
from recsql.store.log.kinds import EventKinds
from recsql.store.log.stale import stale_totals

if TYPE_CHECKING:
    from recsql.readers import LogRead

Vocabularies = Mapping[str, Vocabulary]

_BLOCK = 200_000  # events that are held as Python objects at once
_NUMBER_COLUMNS = {"rowid": np.int64, "acted_at": float, "amount": float}
_COLUMNS = (*TEXT_COLUMNS, *_NUMBER_COLUMNS)
_SELECT = (
    "SELECT user_id, item_id, nullif(kind, ''), nullif(basket_id, ''), event_id, sources,"
    " rowid, acted_at, coalesce(amount, 1) FROM events"
)
_WITH_ROWIDS = "rowid IN (SELECT value FROM json_each(:rowids))"


@dataclass
class EventRows:
    _connection: Connection

    def possible_matches(self, imported: EventArrays, source: str | None) -> EventArrays:
        """The stored events that could match an imported one, and all that came from `source`."""
        if len(imported) > self._last_rowid() / 4:  # then loading all is quicker than filtering
            return self._load(imported.vocabularies, "true")
        times = imported["acted_at"]
        return self._load(
            imported.vocabularies,
            sql("log/may_match"),
            first=float(np.fmin.reduce(times, initial=np.inf)),
            last=float(np.fmax.reduce(times, initial=-np.inf)),
            untimed=bool(np.isnan(times).any()),
            items=keys.as_json(imported.distinct("item_id")),
            baskets=keys.as_json(imported.distinct("basket_id")),
            ids=keys.as_json(imported.distinct("event_id")),
            source=source,
        )

    def last(self, vocabularies: Vocabularies) -> EventArrays:
        return self._load(vocabularies, "rowid = :last", last=self._last_rowid())

    def after(self, rowid: int, vocabularies: Vocabularies) -> EventArrays:
        return self._load(vocabularies, "rowid > :last", last=int(rowid))

    def are_unchanged(self, *loaded: EventArrays) -> bool:
        """Whether these rows are still stored as they were loaded, whatever their sources."""
        return all(
            self._load(rows.vocabularies, _WITH_ROWIDS, rowids=_rowids(rows))
            .with_columns(sources=rows["sources"])
            .equals(rows)
            for rows in loaded
        )

    def set_sources(self, rows: EventArrays) -> None:
        """Give stored rows the sources in their column `new_sources`."""
        if not len(rows):
            return
        sources = rows.vocabularies["sources"].decode(rows["new_sources"])
        with definitions.suspended_on(self._connection, events):
            quick.driver(self._connection).executemany(
                "UPDATE events SET sources = ? WHERE rowid = ?",
                zip(sources, rows["rowid"].tolist(), strict=True),
            )

    def write(self, inserted: EventArrays, deleted: EventArrays) -> None:
        """Goes around the triggers, so the caller must update the totals and the trend.

        The items must have keys already.
        """
        connection = self._connection
        is_large = len(inserted) > self._last_rowid() / 4
        with (
            definitions.suspended_on(connection, events),
            without_indexes(connection, events) if is_large else nullcontext(),
        ):
            quick.run(
                connection, f"DELETE FROM events WHERE {_WITH_ROWIDS}", rowids=_rowids(deleted)
            )
            for start in range(0, len(inserted), _BLOCK):
                some = inserted.select(slice(start, start + _BLOCK))
                texts = {name: _texts(some, name) for name in TEXT_COLUMNS if some[name].max() >= 0}
                bulk.insert(
                    connection, events, acted_at=some["acted_at"], amount=some["amount"], **texts
                )

        changes = state.c.log_changes + len(inserted) + len(deleted)
        connection.execute(state.update().values(log_changes=changes))

    def mark_stale(self, *written: EventArrays) -> None:
        """Note that the user-item pairs of these events need new totals."""
        codes = np.unique(
            np.concatenate([r["user_id"].astype(np.int64) << 32 | r["item_id"] for r in written])
        )
        codes = codes[codes >= 0]  # a missing id makes a code negative
        vocabularies = written[0].vocabularies
        bulk.insert(
            self._connection,
            stale_totals,
            user_id=vocabularies["user_id"].decode(codes >> 32),
            item_id=vocabularies["item_id"].decode(codes & 0xFFFFFFFF),
        )

    def require_weights(self, read: LogRead) -> None:
        """Refuse events whose kind has no weight, unless they have no item or are our export."""
        weights = self._weights(read.kinds.texts)[read.kinds.codes]
        unfamiliar = np.unique(read.kinds.codes[np.isnan(weights) & (read.items.codes >= 0)])
        if len(unfamiliar) and not read.is_export:
            names = [read.kinds.texts[code] for code in unfamiliar[:10]]
            shown = ", ".join(f'"{name}"' for name in names)
            more = f" and {len(unfamiliar) - 10:,} more" * (len(unfamiliar) > 10)
            raise InputError(
                f"Events of these kinds have no weight: {shown}{more}. Nothing was imported. Say "
                "what each counts for, where a view is 1 and a purchase 5: "
                f"{option('weight', {names[0]: 0})}."
            )

    def as_log(self, rows: EventArrays) -> tuple[Log, EventArrays]:
        """What the view `teaching_events` would hold, and the rows that may turn an item down."""
        kinds = rows.vocabularies["kind"].texts
        known = EventKinds(self._connection).look_up(kinds)
        is_seen = np.array([*(known[name] == ("seen", 0) for name in kinds), False])[rows["kind"]]
        weights = np.nan_to_num(self._weights(kinds))[rows["kind"]]
        worth = np.where(rows["amount"] < 0, abs(weights), weights) * rows["amount"]
        log = Log(rows["user_id"], rows["item_id"], worth, rows["acted_at"], rows["basket_id"])
        return log.select(~is_seen & (log.items >= 0)), rows.select(is_seen | (worth < 0))

    def _weights(self, kinds: list[str]) -> Floats:
        """Each kind's weight, or NaN. One more comes last, for code -1: an event with no kind."""
        known = EventKinds(self._connection).look_up(kinds)
        return np.array([*(known[name].weight for name in kinds), 1], float)

    def _last_rowid(self) -> int:
        return self._connection.scalar(select(func.max(ROWID)).select_from(events)) or 0

    def _load(self, vocabularies: Vocabularies, where: str, **parameters: object) -> EventArrays:
        def as_array(name: str, values: Any) -> Any:
            if name in vocabularies:
                return vocabularies[name].encode(values)
            return np.array(values, _NUMBER_COLUMNS[name])

        rows = quick.run(
            self._connection, f"{_SELECT} WHERE\n{where}\nORDER BY rowid", **parameters
        )
        blocks = [[as_array(name, ()) for name in _COLUMNS]]
        for block in iter(partial(rows.fetchmany, _BLOCK), []):
            blocks.append([*map(as_array, _COLUMNS, zip(*block, strict=True))])
        columns = map(np.concatenate, zip(*blocks, strict=True))
        return EventArrays(dict(zip(_COLUMNS, columns, strict=True)), vocabularies)


def _rowids(rows: EventArrays) -> str:
    return keys.as_json(rows["rowid"].tolist())


def _texts(rows: EventArrays, column: str) -> Any:
    # NaN is stored as NULL too, and binds far faster than None.
    return rows.vocabularies[column].decode(rows[column], null=np.nan)
