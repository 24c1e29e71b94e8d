"""Users and items are erased and merged in the same way. A `Side` names the tables of either."""

from typing import NamedTuple

from sqlalchemy import Connection, Table, select

from recsql.store.base import schema


class Side(NamedTuple):
    noun: str
    keys: Table
    merged: Table
    learned: Table  # has a row for each model that knows this user or item
    own_tables: tuple[Table, ...]  # besides ratings and events, what is stored under their id

    @property
    def id(self) -> str:
        return f"{self.noun}_id"

    @property
    def key(self) -> str:
        return f"{self.noun}_key"

    def key_of(self, connection: Connection, id_: str) -> int | None:
        return connection.scalar(select(self.keys.c[self.key]).where(self.keys.c[self.id] == id_))


USERS = Side(
    "user",
    schema.user_keys,
    schema.merged_users,
    schema.model_users,
    (schema.exposures, schema.assignments),
)
ITEMS = Side(
    "item",
    schema.item_keys,
    schema.merged_items,
    schema.model_items,
    (schema.items, schema.item_tags, schema.tag_origins, schema.hidden_items),
)
