"""Reads the ratings into arrays, numbered in id order, for training and for scoring in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from recsql.core.ratings import Indices, Mask, Ratings
from recsql.resources import sql
from recsql.selfjoin import Triples
from recsql.store import bulk
from recsql.store.scores import Filter

BLOCK_RATINGS = 500_000  # fetched at once


@dataclass(frozen=True, eq=False)
class Numbering:
    """Users or items by their number in the arrays, which does not depend on how they arrived."""

    ids: list[str]
    keys: Indices

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def of_id(self) -> dict[str, int]:
        return {id_: number for number, id_ in enumerate(self.ids)}

    @cached_property
    def _of_key(self) -> Indices:
        numbers = np.full(self.keys.max(initial=0) + 2, -1, np.int32)
        numbers[self.keys] = np.arange(len(self.keys))
        return numbers

    def of_keys(self, keys: NDArray[Any]) -> Indices:
        """The number of each key, or -1 for one that has none."""
        return self._of_key.take(keys, mode="clip")

    def ids_of(self, numbers: Indices) -> list[str]:
        return [self.ids[number] for number in numbers.tolist()]

    def allowed(self, wanted: Filter) -> Mask | None:
        """Which of them a filter lets through; None for all."""
        if wanted.only is None and not wanted.exclude:
            return None
        allowed = np.full(len(self), wanted.only is None)
        for ids, value in (wanted.only or (), True), (wanted.exclude, False):
            allowed[[self.of_id[id_] for id_ in ids if id_ in self.of_id]] = value
        return allowed


@dataclass(frozen=True, eq=False)
class Snapshot:
    ratings: Ratings
    users: Numbering
    items: Numbering
    changes: int  # the count of all changes so far, which tells whether this is still current


def triples(connection: Connection) -> Triples:
    """The ratings under their keys."""
    query = "SELECT coalesce(max(user_key), 0), total(rating_count) FROM user_keys"
    last, count = connection.exec_driver_sql(query).one()
    step = 1 + int(last / (1 + count / BLOCK_RATINGS))
    blocks = [_block(connection, low, low + step - 1) for low in range(0, last + 1, step)]
    return Triples(*map(np.concatenate, zip(*blocks, strict=True)))


def _block(connection: Connection, *users: int) -> Sequence[NDArray[Any]]:
    # Each value fetched costs a Python object, so stars and counts come as text: twice as fast.
    texts = connection.exec_driver_sql(sql("queries/packed_ratings"), users).one()
    keys, quarters = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
    if len(quarters) == len(keys):
        return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32), quarters / 4
    query = "SELECT user_key, item_key, rating FROM keyed_ratings WHERE user_key BETWEEN ? AND ?"
    return bulk.fetch(connection, query, "iid", users)


def key_tagged_items(connection: Connection) -> None:
    """Give a key to each item that has tags and no rating, so that a model can learn of it."""
    connection.exec_driver_sql(
        "INSERT INTO item_keys (item_id) SELECT DISTINCT item_id FROM item_tags"
        " WHERE item_id NOT IN (SELECT item_id FROM item_keys)"
    )


def snapshot(connection: Connection, with_times: bool = False) -> Snapshot:
    if with_times:
        query = "SELECT user_key, item_key, rating, rated_at FROM timed_ratings"
        user_keys, item_keys, values, times = bulk.fetch(connection, query, "iidd")
    else:
        user_keys, item_keys, values = triples(connection)
    users, known = numbering(connection, "user"), numbering(connection, "item")
    rows, columns = users.of_keys(user_keys), known.of_keys(item_keys)
    order = np.argsort(rows.astype(np.int64) << 32 | columns)
    tagged, tags = bulk.fetch(connection, sql("queries/numbered_tags"), "ii")
    item_tags = np.column_stack([known.of_keys(tagged), tags])
    ratings = Ratings(
        rows[order],
        columns[order],
        values[order],
        len(users),
        len(known),
        times[order] if with_times else None,
        item_tags[np.lexsort(item_tags.T[::-1])],
    )
    changes = connection.exec_driver_sql("SELECT changes FROM state").scalar_one()
    return Snapshot(ratings, users, known, changes)


def numbering(connection: Connection, noun: str, spare: bool = False) -> Numbering:
    """With `spare`, a last number stands for nothing stored."""
    query = f"SELECT {noun}_id, {noun}_key FROM {noun}_keys ORDER BY id_order, {noun}_id"
    rows = [*connection.exec_driver_sql(query).all(), *[("", 0)] * spare]
    return Numbering([row[0] for row in rows], np.array([row[1] for row in rows], np.int32))
