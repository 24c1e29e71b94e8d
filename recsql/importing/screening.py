"""Applies the file's erasures, prunes and merges to what an import has read."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from recsql.core.ratings import Floats, Indices, Mask
from recsql.messages.remedies import call
from recsql.readers import LogRead, RatingsRead
from recsql.store import Erasures, Store

Read = TypeVar("Read", LogRead, RatingsRead)


@dataclass(frozen=True, eq=False)
class Screened(Generic[Read]):
    read: Read
    erased: int  # rows that were left out
    pruned: int
    version: int  # of the erasures, prunes and merges that were applied

    def is_current(self, store: Store) -> bool:
        return store.merges.version() == self.version

    @property
    def notes(self) -> list[str]:
        notes = [*self.read.notes]
        if self.erased:
            notes.append(
                f"Left out {_rows(self.erased)} of forgotten users or items. "
                f"To let one's rows in again, run {call('forget', ..., undo=True)}."
            )
        if self.pruned:
            notes.append(
                f"Left out {_rows(self.pruned)} from before the last prune. "
                f"To let them in again, run {call('prune', before=...)} with an earlier date."
            )
        return notes


def screened(store: Store, read: Read) -> Screened[Read]:
    """Drop erased and pruned rows, by the ids as they were read. Then replace merged ids."""
    if isinstance(read, LogRead):
        (user_ids, users), (item_ids, items) = read.users, read.items
        pruned = read.times < store.erasures.pruned_before()
    else:
        user_ids, users, item_ids, items = read.user_ids, read.users, read.item_ids, read.items
        pruned = np.zeros(len(users), bool)
    erased = _erased(store.erasures, user_ids, users, item_ids, items, read.times)
    new_users, new_items = store.merges.of_users(user_ids), store.merges.of_items(item_ids)
    kept = ~(erased | pruned)
    if isinstance(read, RatingsRead) and (new_users or new_items):
        # If times do not decide between two ratings, the later row wins. So rows under a current id
        # go last, and win over those under a merged id, as they do in a merge.
        is_own = ~_among(user_ids, new_users)[users] & ~_among(item_ids, new_items)[items]
        order = np.append(np.flatnonzero(kept & ~is_own), np.flatnonzero(kept & is_own))
        read = read.select(order, new_users, new_items)
    elif new_users or new_items or not kept.all():
        read = read.select(kept, new_users, new_items)
    return Screened(read, int(erased.sum()), int((pruned & ~erased).sum()), store.merges.version())


def _erased(
    erasures: Erasures,
    user_ids: list[str],
    users: Indices,
    item_ids: list[str],
    items: Indices,
    times: Floats,
) -> Mask:
    """A row with no time may be from before the erasure, so it is left out too."""
    until, covered = np.full(len(times), -np.inf), erasures.among(user_ids, item_ids)
    of_user, of_item = (np.full(len(ids) + 1, -np.inf) for ids in (user_ids, item_ids))
    of_user_item = {}
    for user, item, time in covered:
        if item is None:
            of_user[user] = time
        elif user is None:
            of_item[item] = time
        else:
            of_user_item[user << 32 | item] = time
    if of_user_item:
        codes = users.astype(np.int64) << 32 | items
        rows = np.flatnonzero(np.isin(codes, [*of_user_item]))
        until[rows] = [of_user_item[code] for code in codes[rows].tolist()]
    if covered:
        until = np.maximum(until, np.maximum(of_user[users], of_item[items]))
    return (until > -np.inf) & ~(times > until)


def _among(ids: list[str], some: dict[str, str]) -> Mask:
    return np.array([id_ in some for id_ in ids], bool)


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
