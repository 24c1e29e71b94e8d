"""Corrects the sums of item pairs that were computed from a snapshot, for the writes since."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, bindparam, func, select

from recsql.selfjoin import Pairs, Triples
from recsql.store.base import bulk, quick
from recsql.store.base.schema import state, user_keys
from recsql.store.ratings import packing

if TYPE_CHECKING:
    from recsql.selfjoin.by_item import ItemJoin


PRECISE_SHARE = 1e-4  # a sum that falls below this share of its old value is imprecise

_CHANGED_USERS = select(user_keys.c.user_key).where(user_keys.c.changed >= bindparam("since"))
_USERS = select(user_keys.c.user_key)


class LaterWrites:
    """The users whose ratings have changed since a snapshot, with their ratings then and now."""

    def __init__(self, connection: Connection, snapshot: Triples, item_key_end: int) -> None:
        self._snapshot, self._end = snapshot, item_key_end
        self._changes = connection.execute(select(state.c.changes)).scalar_one()
        self._users = _keys(connection, _USERS)
        # A snapshot has each user's ratings together.
        edges = np.flatnonzero(np.diff(snapshot.user_id, prepend=-1, append=-1)).tolist()
        owners = snapshot.user_id[edges[:-1]].tolist()
        self._places = dict(zip(owners, map(slice, edges, edges[1:]), strict=True))
        self._now: dict[int, Triples] = {}

    def read(self, connection: Connection) -> None:
        """Load the ratings of the users who have changed since the last call."""
        changes = connection.execute(select(state.c.changes)).scalar_one()
        if changes == self._changes:
            return
        changed = _keys(connection, _CHANGED_USERS, since=self._changes)
        self._users, self._changes = (
            np.append(self._users, changed[~np.isin(changed, self._users)]),
            changes,
        )
        # A user whose last rating goes loses their row, and only the count shows that.
        if connection.scalar(select(func.count()).select_from(user_keys)) != len(self._users):
            present = _keys(connection, _USERS)
            changed, self._users = np.append(changed, np.setdiff1d(self._users, present)), present
        for user in changed.tolist():
            items, values, _ = packing.ratings_of(connection, user)
            known = items < self._end
            self._now[user] = Triples(
                np.full(known.sum(), user, np.int32), items[known], values[known]
            )

    def corrected(self, pairs: Pairs) -> Pairs:
        """The snapshot's pairs with their sums as they are now.

        A pair is dropped if it has no co-rater left, or if subtracting has made its sum imprecise.
        """
        if not self._now:
            return pairs
        places = (self._places[user] for user in self._now if user in self._places)
        then = [Triples._make(column[place] for column in self._snapshot) for place in places]
        old, new = (self._join(some).sums(pairs.keys) for some in (then, [*self._now.values()]))
        co_raters = pairs.co_raters - old.co_raters + new.co_raters
        sums = pairs.sum_sq_diff + (new.sum_sq_diff - old.sum_sq_diff)
        exact = (co_raters > 0) & (sums >= PRECISE_SHARE * pairs.sum_sq_diff)
        return Pairs(pairs.keys, co_raters, sums).take(np.flatnonzero(exact))

    def _join(self, profiles: list[Triples]) -> ItemJoin:
        from recsql.selfjoin.by_item import ItemJoin

        none = Triples._make(column[:0] for column in self._snapshot)
        return ItemJoin(Triples(*map(np.concatenate, zip(none, *profiles, strict=True))), self._end)


def _keys(connection: Connection, query: Select[Any], **parameters: int) -> NDArray[np.int64]:
    return bulk.columns_of(quick.run(connection, query, **parameters), "q")[0]
