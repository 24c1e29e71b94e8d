"""Single changes to the ratings, and the ratings read back."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select, true
from sqlalchemy.dialects.sqlite import insert

from recsql.core.size import Size
from recsql.errors import InputError
from recsql.messages.remedies import call
from recsql.rows import Rating
from recsql.store.base import quick, schema
from recsql.store.base.schema import item_keys, keyed_ratings, ratings, timed_ratings, user_keys
from recsql.store.ratings import derived

Rated = tuple[int, float, float | None]
"""One rating of a user's: its item's key, its value and its time."""

SCALE_RATINGS = 200  # fewer may not have reached both ends of their scale

_USER = select(user_keys.c.user_key, user_keys.c.rating_count).where(
    user_keys.c.user_id == bindparam("id")
)
_PROFILE = select(keyed_ratings.c.item_key, keyed_ratings.c.rating, keyed_ratings.c.rated_at).where(
    keyed_ratings.c.user_key == bindparam("key")
)
_TOP_RATING = select(schema.totals.c.highest, select(schema.state.c.totalled).scalar_subquery())
_IN_ORDER = select(timed_ratings).order_by(*timed_ratings.c["user_id", "item_id"])
_SCALE = select(schema.totals, schema.state.c.totalled).join(schema.state, true())
_KEY_USER, _KEY_ITEM = (keys.insert().prefix_with("OR IGNORE") for keys in (user_keys, item_keys))
_RATE = insert(ratings).on_conflict_do_update(
    ratings.primary_key,
    set_={name: insert(ratings).excluded[name] for name in ("rating", "rated_at")},
)


@dataclass
class RatingTable:
    _connection: Connection

    def user_key(self, user_id: str) -> int | None:
        user = quick.run(self._connection, _USER, id=user_id).fetchone()
        return user and user[0]

    def count(self, user_id: str) -> int:
        user = quick.run(self._connection, _USER, id=user_id).fetchone()
        return 0 if user is None else user[1]

    def raters(self, item_key: int) -> int:
        return int(
            self._connection.scalar(select(item_keys.c.rating_count).filter_by(item_key=item_key))
            or 0
        )

    def of_user(self, user_key: int) -> list[Rated]:
        return quick.run(self._connection, _PROFILE, key=user_key).fetchall()

    def with_cart(self, rated: Sequence[Rated], cart: Sequence[int]) -> list[Rated]:
        """The ratings, plus a cart's items as the latest ones.

        Each gets the highest rating or, if ratings are totals of events, one more than it had.
        """
        top, totalled = self._connection.execute(_TOP_RATING).one()
        by_item = {key: (rating, at) for key, rating, at in rated}
        now = max([time.time(), *(at for _, at in by_item.values() if at is not None)])
        for place, key in enumerate(cart, 1):
            before, _ = by_item.get(key, (0, None))
            by_item[key] = before + 1 if totalled or top is None else top, int(now) + place
        return [(key, *rest) for key, rest in by_item.items()]

    def size(self) -> Size:
        return derived.size(self._connection)

    def export(self) -> Iterator[Rating]:
        return map(Rating._make, quick.run(self._connection, _IN_ORDER))

    def rate(self, rated: Rating) -> Rating:
        """Store one rating. One with no time gets the current time."""
        self._require_on_scale(rated.rating)
        if rated.rated_at is None:
            rated = rated._replace(rated_at=int(time.time()))
        # `check_values` refuses an id like 7.0, as bound by mistake, unless it already has a key.
        self._connection.execute(_KEY_USER, {"user_id": rated.user_id})
        self._connection.execute(_KEY_ITEM, {"item_id": rated.item_id})
        self._connection.execute(_RATE, rated._asdict())
        return rated

    def _require_on_scale(self, rating: float) -> None:
        """A typo of 50 for 5.0 would skew the similarities of every item that its user rated."""
        known = self._connection.execute(_SCALE).one()
        if known.totalled or known.ratings < SCALE_RATINGS or known.lowest == known.highest:
            return
        mean = known.rating_sum / known.ratings
        variance = known.square_sum / known.ratings - mean * mean
        has_top = (known.highest - mean) ** 2 <= 9 * variance  # counts, such as plays, have none
        if has_top and not min(math.floor(known.lowest), 0) <= rating <= math.ceil(known.highest):
            raise InputError(
                f"{rating:g} is off the scale: the stored ratings run from {known.lowest:g} to "
                f"{known.highest:g}. If it is meant, add it with {call('import_ratings')}."
            )
