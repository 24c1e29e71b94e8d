"""A *pack* is a cache of many rows in one BLOB, which loads into arrays twenty times as fast.

Each user's ratings are one pack. Triggers delete it when they change, and the rows are read instead
until an import, a rebuild or a training packs them again. Each item's weights in a model are also
one pack, which never changes.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, Table, bindparam, select

from recsql.store.base import bulk, quick
from recsql.store.base.schema import keyed_ratings, packed_ratings, packed_weights, user_keys
from recsql.store.ratings.rating_table import Rated, RatingTable

Columns = Sequence[NDArray[Any]]

RATED = np.dtype([("item_key", "<i4"), ("rating", "<f8"), ("rated_at", "<f8")])
# For ratings that single precision holds exactly, such as stars. Such a pack ends in `_SHORT_MARK`,
# and so has an odd length.
_SHORT = np.dtype([("item_key", "<i4"), ("rating", "<f4"), ("rated_at", "<f8")])
_SHORT_MARK = b"s"
WEIGHT = np.dtype([("item_key", "<i4"), ("weight", "<f8")])

_OF_USER = select(packed_ratings.c.pack).where(packed_ratings.c.user_key == bindparam("key"))
_OF_EVERYONE = select(packed_ratings)
_OF_MODEL = select(packed_weights.c.rated_key, packed_weights.c.pack).filter_by(
    model_key=bindparam("key")
)
_USERS_WITHOUT_PACK = select(user_keys.c.user_key).where(
    user_keys.c.user_key.not_in(select(packed_ratings.c.user_key))
)


def _rows_of(users: Select[Any]) -> Select[Any]:
    rows = select(keyed_ratings).where(keyed_ratings.c.user_key.in_(users))
    return rows.order_by(keyed_ratings.c.user_key)


_ROWS_WITHOUT_PACK = _rows_of(_USERS_WITHOUT_PACK)


def ratings_of(connection: Connection, user_key: int) -> Columns:
    """One user's item keys, ratings and times, whether they are packed or not."""
    found = quick.run(connection, _OF_USER, key=user_key).fetchone()
    if found is None:
        return as_columns(RatingTable(connection).of_user(user_key))
    (pack,) = found
    if len(pack) % 2:
        return _columns(np.frombuffer(pack[:-1], _SHORT).astype(RATED))
    return _columns(np.frombuffer(pack, RATED))


def as_columns(rows: Iterable[Rated]) -> Columns:
    return _columns(np.array([*rows], RATED))


def all_ratings(connection: Connection) -> Columns:
    """The user keys, item keys, values and times of all ratings, grouped by user."""
    packs = quick.run(connection, _OF_EVERYONE).fetchall()
    full = _unpack(((key, pack) for key, pack in packs if not len(pack) % 2), RATED)
    short = _unpack(((key, memoryview(pack)[:-1]) for key, pack in packs if len(pack) % 2), _SHORT)
    del packs
    return [*map(np.concatenate, zip(full, short, _ratings_without_pack(connection), strict=True))]


def pack_ratings(connection: Connection, ratings: Columns | None = None) -> None:
    """Pack the ratings of each user who has no pack. If they are given, group them by user."""
    _pack_ratings(connection, ratings or _ratings_without_pack(connection))


def pack_users(connection: Connection, users: Select[Any]) -> None:
    """The same, but only among the users whose keys this query selects."""
    query = _rows_of(_USERS_WITHOUT_PACK.where(user_keys.c.user_key.in_(users)))
    with connection.execute(query) as result:
        columns = bulk.columns_of(iter(result.cursor.fetchone, None), "iidd")
    _pack_ratings(connection, columns)


def weights_of(connection: Connection, model_key: int) -> Columns | None:
    """The keys of the rated and the scored items, and the weights."""
    columns = _unpack(quick.run(connection, _OF_MODEL, key=model_key), WEIGHT)
    return columns if len(columns[0]) else None


def pack_weights(connection: Connection, model_key: int, weights: Columns) -> None:
    _pack(connection, packed_weights, WEIGHT, weights, model_key)


def _columns(rated: NDArray[Any]) -> Columns:
    return rated["item_key"], rated["rating"], rated["rated_at"]


def _ratings_without_pack(connection: Connection) -> Columns:
    return bulk.columns_of(quick.run(connection, _ROWS_WITHOUT_PACK), "iidd")


def _pack_ratings(connection: Connection, ratings: Columns) -> None:
    values = ratings[2]
    is_short = np.abs(values).max(initial=0) < 1e30 and (values.astype(np.float32) == values).all()
    _pack(connection, packed_ratings, _SHORT if is_short else RATED, ratings)


def _pack(connection: Connection, into: Table, row: np.dtype, columns: Columns, *key: int) -> None:
    """Store one pack for each run of equal values in the first column."""
    owners, *values = columns
    data = np.rec.fromarrays(values, row).view(np.uint8).data
    edges = np.flatnonzero(np.diff(owners, prepend=-1, append=-1))
    ends = (edges * row.itemsize).tolist()
    packs = zip(owners[edges[:-1]].tolist(), ends[:-1], ends[1:], strict=True)
    mark = _SHORT_MARK if row is _SHORT else b""
    quick.driver(connection).executemany(
        f"INSERT INTO {into.name} VALUES ({', '.join('?' * len(into.c))})",
        ((*key, owner, bytes(data[start:end]) + mark) for owner, start, end in packs),
    )


def _unpack(rows: Iterable[tuple[int, bytes | memoryview]], row: np.dtype) -> Columns:
    found = [*rows]
    owners, sizes = [owner for owner, _ in found], [len(pack) // row.itemsize for _, pack in found]
    values = np.frombuffer(b"".join([pack for _, pack in found]), row)
    return [np.array(owners, np.int32).repeat(sizes), *(values[name] for name in row.names or ())]
