"""Reads the log, and what users have turned down in it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import (
    Connection,
    bindparam,
    select,
)

from recsql.rows import Event
from recsql.store.base import quick
from recsql.store.base.schema import (
    ROWID,
    events,
    state,
    turned_down,
)

_IN_ORDER = select(*events.c[Event._fields]).order_by(ROWID)
_ALL_TURNED_DOWN = select(turned_down)
_TURNED_DOWN = select(turned_down.c.item_id).filter_by(user_id=bindparam("user_id"))


@dataclass
class EventTable:
    _connection: Connection

    def are_totalled(self) -> bool:
        """Whether `ratings` holds the totals of the events, and not star ratings."""
        return bool(self._connection.scalar(select(state.c.totalled)))

    def is_empty(self) -> bool:
        return self._connection.execute(select(events).limit(1)).first() is None

    def export(self) -> Iterator[Event]:
        return map(Event._make, quick.run(self._connection, _IN_ORDER))

    def turned_down(self, user_id: str) -> list[str]:
        """The ids of the items that must stay out of a user's lists."""
        return [id_ for (id_,) in quick.run(self._connection, _TURNED_DOWN, user_id=user_id)]

    def all_turned_down(self) -> dict[str, list[str]]:
        """The same for each user who has any."""
        found = defaultdict(list)
        for user_id, item_id in quick.run(self._connection, _ALL_TURNED_DOWN):
            found[user_id].append(item_id)
        return dict(found)
