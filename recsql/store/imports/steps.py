"""The steps that imports of ratings and of events share."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, Table

from recsql.core.ratings import Indices, Offsets
from recsql.rows import ImportSummary
from recsql.store.base import bulk, definitions, keys
from recsql.store.base.schema import item_keys, user_keys
from recsql.store.pairs.pair_table import PairTable

if TYPE_CHECKING:
    from recsql.readers import RatingsRead


def prepare(connection: Connection, size: float, max_pairs: int | None) -> None:
    """Require disk space for about `size` bytes, and store any new limit on the item pairs."""
    bulk.require_space(connection, int(size))
    PairTable(connection).set_limit(max_pairs)


def finish(connection: Connection, outcomes: Counter[str], notes: list[str]) -> ImportSummary:
    """Summarize an import, given how many ratings had each outcome (see `Batch`)."""
    if outcomes["added"] or outcomes["removed"]:  # a server's title index has the most rated first
        definitions.call(connection, "bump_catalogue_version")
    return ImportSummary(
        added=outcomes["added"],
        changed=outcomes["changed"],
        unchanged=outcomes["unchanged"] + outcomes["retimed"],
        older=outcomes["older"],
        removed=outcomes["removed"],
        repeated=0,
        skipped=0,
        notes=notes,
    )


def assign_keys(connection: Connection, table: Table, ids: list[str]) -> Indices:
    return np.array(keys.assign(connection, table, ids), np.int32)


def keys_of(connection: Connection, read: RatingsRead) -> tuple[Indices, Indices]:
    """The keys of each rating's user and item. New ids are given keys."""
    users = assign_keys(connection, user_keys, read.user_ids)
    return users[read.users], assign_keys(connection, item_keys, read.item_ids)[read.items]


def user_item_codes(users: Indices, items: Indices) -> Offsets:
    """One integer for each user-item pair."""
    return users.astype(np.int64) << 32 | items


def id_bytes(*columns: list[str]) -> float:
    """The mean length of an id in each of these columns, added up."""
    return sum(sum(map(len, ids)) / max(len(ids), 1) for ids in columns)
