"""Which ids have been merged into others. An old id means the new one from then on."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Table, bindparam, select

from recsql.store.base import quick
from recsql.store.base.schema import merged_items, merged_users, state

_NEW_ID = {
    table: select(table.c.new_id).where(table.c.old_id == bindparam("id"))
    for table in (merged_users, merged_items)
}


@dataclass
class Merges:
    """Chains of merges are shortened as they are stored, so one look-up finds the current id."""

    _connection: Connection

    def user(self, user_id: str) -> str:
        """The id that this one means now."""
        return self.current_id(merged_users, user_id)

    def item(self, item_id: str) -> str:
        return self.current_id(merged_items, item_id)

    def of_users(self, user_ids: Sequence[str]) -> dict[str, str]:
        """The new id of each of these that has been merged."""
        return self._among(merged_users, user_ids)

    def of_items(self, item_ids: Sequence[str]) -> dict[str, str]:
        return self._among(merged_items, item_ids)

    def version(self) -> int:
        """A number that changes with every merge, erasure and prune."""
        return int(self._connection.execute(select(state.c.identity_changes)).scalar_one())

    def current_id(self, table: Table, id_: str) -> str:
        found = quick.run(self._connection, _NEW_ID[table], id=id_).fetchone()
        return found[0] if found else id_

    def old_ids(self, table: Table, new_id: str) -> list[str]:
        return [*self._connection.scalars(select(table.c.old_id).filter_by(new_id=new_id))]

    def add(self, table: Table, old_id: str, new_id: str) -> None:
        run = self._connection.execute
        run(table.update().filter_by(new_id=old_id).values(new_id=new_id))
        run(table.insert().values(old_id=old_id, new_id=new_id))
        run(state.update().values(identity_changes=state.c.identity_changes + 1))

    def _among(self, table: Table, ids: Sequence[str]) -> dict[str, str]:
        merged = dict(self._connection.execute(select(table.c.old_id, table.c.new_id)).all())
        return {id_: merged[id_] for id_ in merged.keys() & ids} if merged else {}
