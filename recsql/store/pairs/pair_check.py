"""Checks the stored pairs against the ratings."""

from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.selfjoin import Pairs, duck
from recsql.store.base import quick
from recsql.store.base.schema import pairs
from recsql.store.pairs import pair_state
from recsql.store.pairs.pair_arrays import PairArrays
from recsql.store.ratings import derived

MODULUS = 251
BLOCK_ITEMS = 2_000  # of a cut table, checked at once


def fault(connection: Connection, progress: Progress) -> str | None:
    if wrong := derived.count_miscopied(connection):
        return f"Ratings written without the triggers: {wrong:,}."
    found = pair_state.read(connection)
    if not found.pairs_stored:
        return None
    checked, wrong = (_check_cut if found.pairs_cut else _check_whole)(connection, progress)
    wrong += connection.execute(select(func.count()).select_from(pairs)).scalar_one() - checked
    return f"Rows of `similarity` that differ from `item_pairs`: {wrong:,}." if wrong else None


def _check_whole(connection: Connection, progress: Progress) -> tuple[int, int]:
    """How many stored rows were looked at, and how many rows are wrong or missing."""
    arrays, checked, wrong = PairArrays(connection), 0, 0
    with duck.item_pairs(arrays.triples()) as blocks:
        for block in arrays.with_progress(blocks, progress):
            first, last = block.items[[0, -1]].tolist()
            found = block
            if not _sums_agree(connection, block, first, last):
                found = arrays.stored_pairs(first, last)
                wrong += _differences(block, found)
            checked += len(found.keys)
    return checked, wrong


def _check_cut(connection: Connection, progress: Progress) -> tuple[int, int]:
    """The same for a cut table, from which any row may be missing."""
    from recsql.selfjoin.by_item import ItemJoin

    arrays, checked, wrong = PairArrays(connection), 0, 0
    end = arrays.item_key_end()
    join = ItemJoin(arrays.triples(), end)
    blocks = (arrays.stored_pairs(at, at + BLOCK_ITEMS - 1) for at in range(0, end, BLOCK_ITEMS))
    for found in arrays.with_progress(blocks, progress):
        true = join.sums(found.keys)
        wrong += _differences(true.take(np.flatnonzero(true.co_raters)), found)
        checked += len(found.keys)
    return checked, wrong


def _sums_agree(connection: Connection, true: Pairs, first: int, last: int) -> bool:
    """Compare checksums, which beats fetching the rows. False if too large to be exact."""
    starts = np.flatnonzero(np.diff(true.items, prepend=-1))
    weights = true.others % MODULUS + 1
    terms = np.ones(len(weights)), weights * true.co_raters, weights * true.sum_sq_diff
    sums = np.column_stack([true.items[starts], *(np.add.reduceat(t, starts) for t in terms)])
    found = quick.run(connection, sql("pairs/pair_sums"), modulus=MODULUS, first=first, last=last)
    return sums.max() < 2**40 and np.array_equal(found.fetchall(), sums)


def _differences(true: Pairs, found: Pairs) -> int:
    mine: Any = slice(None)
    theirs: Any = slice(None)
    if not np.array_equal(true.keys, found.keys):
        _, mine, theirs = np.intersect1d(true.keys, found.keys, True, return_indices=True)
    true_too, found_too = true.take(mine), found.take(theirs)
    # The triggers add and subtract, so their sums differ in the last digits.
    close = np.isclose(true_too.sum_sq_diff, found_too.sum_sq_diff, rtol=1e-9, atol=1e-9)
    same = int(np.sum(close & (true_too.co_raters == found_too.co_raters)))
    return len(true.keys) + len(found.keys) - len(true_too.keys) - same
