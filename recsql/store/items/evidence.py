"""How many people have rated each item, which decides how much its title and tags must count."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, exists, select

from recsql.resources import sql
from recsql.store.base import keys, quick
from recsql.store.base.schema import item_keys, item_tags, items, totals

# On two shops' data, neighbors found by co-ratings became better than those found by description
# at 12 raters. A blend that shifts from one to the other over 20 raters is about even there.
ESTABLISHED_RATERS = 20
NEW_SECONDS = 30 * 86_400

_USERS, _RATINGS = select(totals.c.users), select(totals.c.ratings)
_RATERS = select(item_keys.c.item_key, item_keys.c.rating_count).where(item_keys.c.rating_count > 0)
_IS_DESCRIBED = select(
    exists().where(items.c.item_id == bindparam("id"))
    | exists().where(item_tags.c.item_id == bindparam("id"))
)


@dataclass
class Evidence:
    _connection: Connection

    def established_at(self) -> float:
        """How many raters an item needs to do without its description; fewer in a small file."""
        (users,) = quick.run(self._connection, _USERS).fetchone()
        return min(max(users / 2, 3), ESTABLISHED_RATERS)

    def rating_count(self) -> int:
        return quick.run(self._connection, _RATINGS).fetchone()[0]

    def raters(self) -> list[tuple[int, int]]:
        """The key of each rated item, and its number of raters."""
        return quick.run(self._connection, _RATERS).fetchall()

    def new_items(self, only: Collection[str] | None = None) -> list[tuple[int, int]]:
        """The same for the items that are not established, and were first rated lately or never."""
        asked = {"established": self.established_at(), "since": time.time() - NEW_SECONDS}
        given = None if only is None else keys.as_json(only)
        return quick.run(self._connection, sql("queries/new_items"), only=given, **asked).fetchall()

    def is_described(self, item_id: str) -> bool:
        """Whether it has a title or a tag."""
        return bool(quick.run(self._connection, _IS_DESCRIBED, id=item_id).fetchone()[0])
