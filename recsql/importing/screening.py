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
    """Erasures go by the ids as they were read, and then merged ids give way to their new ones."""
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
        # Where times do not decide between two ratings the later row wins, as the new id does in
        # a merge.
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
    of_pair = {}
    for user, item, time in covered:
        if item is None:
            of_user[user] = time
        elif user is None:
            of_item[item] = time
        else:
            of_pair[user << 32 | item] = time
    if of_pair:
        pairs = users.astype(np.int64) << 32 | items
        rows = np.flatnonzero(np.isin(pairs, [*of_pair]))
        until[rows] = [of_pair[pair] for pair in pairs[rows].tolist()]
    if covered:
        until = np.maximum(until, np.maximum(of_user[users], of_item[items]))
    return (until > -np.inf) & ~(times > until)


def _among(ids: list[str], some: dict[str, str]) -> Mask:
    return np.array([id_ in some for id_ in ids], bool)


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
