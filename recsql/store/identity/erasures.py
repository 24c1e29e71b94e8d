"""What the file remembers of erased users and items, so that an import cannot bring them back.

It holds salted hashes, and never the ids. An erasure covers the rows up to a time, and a block
covers all rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import product
from math import inf

from sqlalchemy import Connection, bindparam, func, literal, select
from sqlalchemy.dialects.sqlite import insert

from recsql.store.base import definitions, quick
from recsql.store.base.schema import blocked, erasures, fingerprints, state

ANY = b""  # stored in place of a hash, to mean every user or every item

_UNTIL = select(func.max(erasures.c.until)).where(
    erasures.c.user_hash.in_([bindparam("user"), bindparam("any")]),
    erasures.c.item_hash.in_([bindparam("item"), bindparam("any")]),
)
_REMEMBER = insert(erasures).on_conflict_do_update(
    erasures.primary_key,
    set_={"until": func.max(erasures.c.until, insert(erasures).excluded.until)},
)
_ALL = select(erasures.c.user_hash, erasures.c.item_hash, func.max(erasures.c.until)).group_by(
    erasures.c.user_hash, erasures.c.item_hash
)


@dataclass
class Erasures:
    _connection: Connection

    def remember(
        self, user_ids: Sequence[str | None], item_ids: Sequence[str | None], until: float
    ) -> None:
        """Each list holds an id and then those merged into it. `[None]` stands for every id."""
        run, request = self._connection.execute, self._request(user_ids[0], item_ids[0])
        for user_id, item_id in product(user_ids, item_ids):
            hashes = {"user_hash": self._hash(user_id), "item_hash": self._hash(item_id)}
            run(_REMEMBER, {**hashes, "request_hash": request, "until": until})
            if until == inf:
                definitions.call(self._connection, "compute_fingerprints", user_id, item_id)
                found = select(fingerprints.c.fingerprint, literal(request))
                run(blocked.insert().prefix_with("OR REPLACE").from_select([*blocked.c], found))
        run(fingerprints.delete())
        self._count_change()

    def undo(self, user_id: str | None, item_id: str | None) -> bool:
        """Returns whether there was such an erasure."""
        run, request = self._connection.execute, self._request(user_id, item_id)
        run(blocked.delete().filter_by(request_hash=request))
        self._count_change()
        return bool(run(erasures.delete().filter_by(request_hash=request)).rowcount)

    def until(self, user_id: str | None, item_id: str | None) -> float:
        """The time up to which rows of this user or item are left out; minus infinity if none."""
        hashes = {"user": self._hash(user_id), "item": self._hash(item_id), "any": ANY}
        (found,) = quick.run(self._connection, _UNTIL, **hashes).fetchone()
        return -inf if found is None else found

    def covers(self, user_id: str | None, item_id: str | None, time: float | None) -> bool:
        """Whether an erasure rules out a write of this row. No time means the current time."""
        until = self.until(user_id, item_id)
        return until == inf or (time is not None and time <= until)

    def among(
        self, user_ids: Sequence[str], item_ids: Sequence[str]
    ) -> list[tuple[int | None, int | None, float]]:
        """The erasures that concern these ids.

        Each is a position in `user_ids`, one in `item_ids` (None for every id), and its `until`.
        """
        stored = self._connection.execute(_ALL).all()
        users = self._positions(user_ids, {row.user_hash for row in stored})
        items = self._positions(item_ids, {row.item_hash for row in stored})
        return [
            (users[user], items[item], until)
            for user, item, until in stored
            if user in users and item in items
        ]

    def pruned_before(self) -> float:
        found = self._connection.scalar(select(state.c.pruned_before))
        return -inf if found is None else found

    def remember_prune(self, before: float) -> None:
        self._connection.execute(state.update().values(pruned_before=before))
        self._count_change()

    def _positions(self, ids: Sequence[str], wanted: set[bytes]) -> dict[bytes, int | None]:
        hashes = map(self._hash, ids if wanted - {ANY} else ())
        return {ANY: None} | {each: at for at, each in enumerate(hashes) if each in wanted}

    @cached_property
    def _salt(self) -> bytes:
        return self._connection.execute(select(state.c.salt)).scalar_one().to_bytes(8)

    def _hash(self, id_: str | None) -> bytes:
        return (
            ANY if id_ is None else blake2b(id_.encode(), digest_size=16, key=self._salt).digest()
        )

    def _request(self, user_id: str | None, item_id: str | None) -> bytes:
        return self._hash(user_id) + b":" + self._hash(item_id)

    def _count_change(self) -> None:
        self._connection.execute(
            state.update().values(identity_changes=state.c.identity_changes + 1)
        )
