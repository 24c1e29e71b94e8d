"""Event identity: which imported event is which stored one.

An event is known by its `event_id`, if it has one. An order line is known by its basket, its item
and its sign. Any other event is known by all its columns. Real logs hold equal rows, so events are
matched one to one: a third copy is new if two are stored.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recsql.core.event_arrays import EventArrays, Vocabulary
from recsql.core.ratings import Mask, Offsets
from recsql.store import Kind

ALL_BUT_BASKET = ("user_id", "item_id", "acted_at", "usual_kind", "usual_amount")
ALL_COLUMNS = (*ALL_BUT_BASKET, "basket_id")
ORDER_LINE = ("basket_id", "item_id", "is_negative")


class Matches(NamedTuple):
    partners: Offsets  # for each imported event, the stored one that it matches; -1 if it is new
    superseded: Mask  # stored order lines that are replaced, but match no imported line
    siblings: Offsets  # for each imported order line, a stored one that it replaces; else -1


def comparable(events: EventArrays, kinds: Mapping[str, Kind]) -> EventArrays:
    """The events, with the derived columns that matching compares.

    `kinds` must hold every kind of the vocabulary, and be the same for events that are compared.
    """
    known = [kinds[name] for name in events.vocabularies["kind"].texts]
    usual = Vocabulary(["purchase"]).encode([*(kind.usual for kind in known), None])[events["kind"]]
    counts_against = np.array([*((kind.weight or 0) < 0 for kind in known), False])[events["kind"]]
    # The file cannot tell an amount of 1 from none, so a stored event always counts as having one.
    has_amount = events.columns.get("has_amount", True)
    is_bought = (usual == 0) | ((usual < 0) & has_amount)
    return events.with_columns(
        usual_kind=usual,
        usual_amount=np.where(counts_against, abs(events["amount"]), events["amount"]),
        is_negative=(events["amount"] < 0).astype(np.int32),
        is_order_line=is_bought & (events["basket_id"] >= 0) & (events["item_id"] >= 0),
    )


def without_overlap(events: EventArrays, file_starts: Sequence[int]) -> Mask:
    """Which rows of one import to keep, given the first row of each of its files.

    The last row with an id wins, and so does the last file that has an order line. Of any other
    event, as many copies are kept as the most that one file has.
    """
    has_id, kept = events["event_id"] >= 0, np.ones(len(events), bool)
    with_id = np.flatnonzero(has_id)[::-1]
    kept[with_id] = _earlier_copies(events["event_id"][with_id]) == 0
    if len(file_starts) == 1:
        return kept
    files = np.searchsorted(file_starts, np.arange(len(events)), side="right")

    lines = np.flatnonzero(events["is_order_line"] & ~has_id)
    keys = _group_numbers([events[name][lines] for name in ORDER_LINE])
    last_file = np.zeros(len(lines), int)
    np.maximum.at(last_file, keys, files[lines])
    kept[lines] = files[lines] == last_file[keys]

    others = np.flatnonzero(~events["is_order_line"] & ~has_id)
    keys = _group_numbers([events[name][others] for name in ALL_COLUMNS])
    copies = _earlier_copies(_group_numbers([keys, files[others]]))
    kept[others] = _earlier_copies(_group_numbers([keys, copies])) == 0
    return kept


def match(imported: EventArrays, stored: EventArrays, preferred: Mask) -> Matches:
    """If several stored events match equally well, a `preferred` one is taken first."""
    partners, unmatched = np.full(len(imported), -1), np.ones(len(stored), bool)
    new_has_id, old_has_id = imported["event_id"] >= 0, stored["event_id"] >= 0
    new_lines, old_lines = imported["is_order_line"], stored["is_order_line"]

    def match_on(columns: Sequence[str], new: Mask, old: Mask) -> None:
        rows, candidates = np.flatnonzero(new & (partners < 0)), np.flatnonzero(old & unmatched)
        if len(rows) and len(candidates):
            keys = _shared_keys(columns, imported, rows, stored, candidates)
            copies = [each << 32 | _earlier_copies(each) for each in keys]
            _, left, right = np.intersect1d(copies[0], copies[1], True, return_indices=True)
            partners[rows[left]], unmatched[candidates[right]] = candidates[right], False

    def match_unless_ids_differ(columns: Sequence[str], new: Any, old: Any) -> None:
        for candidates in (old & preferred, old & ~preferred):
            match_on(columns, new, candidates & ~old_has_id)
            match_on(columns, new & ~new_has_id, candidates)

    match_on(["event_id"], new_has_id, old_has_id)
    match_unless_ids_differ(ALL_COLUMNS, True, True)
    # If only one side has baskets, events that are otherwise equal still match.
    if (imported["basket_id"] >= 0).any():
        match_unless_ids_differ(ALL_BUT_BASKET, True, stored["basket_id"] < 0)
    else:
        match_unless_ids_differ(ALL_BUT_BASKET, True, True)
    match_unless_ids_differ(ORDER_LINE, new_lines, old_lines)

    rows, lines = np.flatnonzero(new_lines), np.flatnonzero(old_lines)
    new_keys, old_keys = _shared_keys(ORDER_LINE, imported, rows, stored, lines)
    superseded = np.zeros(len(stored), bool)
    superseded[lines] = unmatched[lines] & np.where(
        old_has_id[lines],
        np.isin(old_keys, new_keys[~new_has_id[rows]]),
        np.isin(old_keys, new_keys),
    )
    line_with_key, siblings = np.full(len(rows) + len(lines), -1), np.full(len(imported), -1)
    line_with_key[old_keys] = lines
    siblings[rows] = line_with_key[new_keys]
    return Matches(partners, superseded, siblings)


def _shared_keys(
    columns: Sequence[str], left: EventArrays, rows: Offsets, right: EventArrays, others: Offsets
) -> list[Offsets]:
    """A number for each of these rows of either side, which is the same where the columns are."""
    both = [np.append(left[name][rows], right[name][others]) for name in columns]
    return np.split(_group_numbers(both), [len(rows)])


def _group_numbers(columns: Sequence[NDArray[Any]]) -> Offsets:
    """A number from 0 for each distinct row."""
    groups = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        is_coded = values.dtype.kind == "i"
        codes = values + 1 if is_coded else np.unique(values, return_inverse=True)[1]
        width = int(codes.max(initial=0)) + 1
        if int(groups.max(initial=0)) * width > 2**60:  # renumber, or the product would overflow
            groups = np.unique(groups, return_inverse=True)[1]
        groups = groups * width + codes
    return np.unique(groups, return_inverse=True)[1]


def _earlier_copies(groups: NDArray[Any]) -> Offsets:
    """How many rows of the same group come before each."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    copies = np.empty(len(groups), np.int64)
    copies[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return copies
