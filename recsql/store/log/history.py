"""What the log says of one user or one item: purchases, the latest visit, and baskets."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import Connection

from recsql.core.limits import LONGEST_VISIT, VISIT_PAUSE
from recsql.resources import sql
from recsql.store.base import quick

Purchase = tuple[str, int, str | None]
"""An item's id, how many times a user bought it, and its title."""


@dataclass
class History:
    _connection: Connection

    def purchases(self, user_id: str) -> list[Purchase]:
        """What a user bought and kept, if it is not hidden. The most often bought comes first."""
        return quick.run(self._connection, sql("queries/bought"), user_id=user_id).fetchall()

    def latest_visit(self, user_id: str) -> list[str]:
        """The ids of the items in a user's events since their last long pause, oldest first."""
        asked = {"user_id": user_id, "n": LONGEST_VISIT}
        steps = quick.run(self._connection, sql("queries/latest_steps"), **asked).fetchall()
        visit = steps[:1]
        for (_, later), step in pairwise(steps):
            if later - step[1] > VISIT_PAUSE:
                break
            visit.append(step)
        return [item_id for item_id, _ in reversed(visit)]

    def shared_baskets(self, item_id: str, other_ids: Iterable[str]) -> list[int]:
        """For each of the other items, how many baskets hold both it and this one."""
        own = self._baskets(item_id)
        return [len(own & self._baskets(other_id)) for other_id in other_ids]

    def _baskets(self, item_id: str) -> set[tuple[str]]:
        return set(quick.run(self._connection, sql("queries/item_baskets"), item_id=item_id))
