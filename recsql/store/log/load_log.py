"""Reads the log into arrays."""

import json
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from recsql.core.log import Log
from recsql.core.ratings import Indices
from recsql.resources import sql
from recsql.store.base.schema import ROWID, events
from recsql.store.ratings.numbering import Numbering

BLOCK_EVENTS = 200_000  # fetched at once


def load(connection: Connection, users: Numbering, items: Numbering) -> tuple[Log, Numbering]:
    """The log, and `users` extended by those who have events but no rating."""
    user_numbers: dict[Any, int] = defaultdict(count(len(users)).__next__, users.of_id)
    basket_numbers: dict[Any, int] = defaultdict(count().__next__)
    user_numbers[None] = basket_numbers[None] = -1
    blocks, last = [Log.empty()], -(2**63)
    following = select(func.min(ROWID)).select_from(events)
    while (first := connection.scalar(following.where(last < ROWID))) is not None:
        last = first + BLOCK_EVENTS
        texts = connection.exec_driver_sql(sql("log/event_columns"), (first, last)).one()
        who, what, basket, worth, when = map(json.loads, texts)
        block = Log(
            _numbered(who, user_numbers),
            _numbered(what, items.of_id),
            np.array(worth, float),
            np.array(when, float),
            _numbered(basket, basket_numbers),
        )
        blocks.append(block)
    columns = zip(*(vars(block).values() for block in blocks), strict=True)
    others = [id_ for id_, number in user_numbers.items() if id_ and number >= len(users)]
    return Log(*map(np.concatenate, columns)), users.extended(others)


def _numbered(ids: list[Any], numbers: dict[Any, int]) -> Indices:
    return np.fromiter(map(numbers.__getitem__, ids), np.int32, len(ids))
