"""Combines the rows read from one or more sources into one set of ratings, or one log.

Text columns are dictionary-encoded: a list of texts, and for each row an index into it, its "code".
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, compress
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recsql.core.event_arrays import EventArrays, Vocabulary
from recsql.readers.names import Role

# The columns that hold text. The others hold numbers.
TEXTS: tuple[Role, ...] = ("user", "item", "kind", "basket", "title", "id")


class Coded(NamedTuple):
    """A dictionary-encoded text column."""

    texts: list[str]  # sorted, with no duplicates and none that no row uses
    codes: NDArray[np.int32]  # each row's index into `texts`, or -1 if its value is missing

    def select(self, rows: NDArray[Any], renamed: Mapping[str, str] = {}) -> "Coded":
        """Keep only `rows`. `renamed` maps old texts to new ones."""
        return _compacted([renamed.get(text, text) for text in self.texts], self.codes[rows])


@dataclass(frozen=True)
class RatingsRead:
    """Ratings sorted by user and item, with one for each user-item pair."""

    user_ids: list[str]  # sorted, with no duplicates and none that no row uses
    item_ids: list[str]
    users: NDArray[np.int32]  # indexes into `user_ids`
    items: NDArray[np.int32]
    values: NDArray[np.float64]
    times: NDArray[np.float64]  # Unix seconds; NaN where there is none
    repeated: int  # how many rows were replaced by a later rating of the same user-item pair
    skipped: int  # how many bad rows were skipped
    notes: list[str]  # messages for the user: what was read, and what was left out

    @staticmethod
    def empty(notes: list[str]) -> "RatingsRead":
        return collect_ratings([Part({})], notes)

    def select(
        self, rows: NDArray[Any], users: Mapping[str, str] = {}, items: Mapping[str, str] = {}
    ) -> "RatingsRead":
        """Keep only `rows`. `users` and `items` map old ids to new ones.

        If renaming gives a user two ratings of one item, `collect_ratings` chooses between them,
        taking the rows in the order given.
        """
        part = Part(
            {
                "user": self.users[rows],
                "item": self.items[rows],
                "rating": self.values[rows],
                "time": self.times[rows],
            },
            {
                "user": [users.get(id_, id_) for id_ in self.user_ids],
                "item": [items.get(id_, id_) for id_ in self.item_ids],
            },
            self.skipped,
        )
        found = collect_ratings([part], self.notes)
        return replace(found, repeated=self.repeated + found.repeated)


@dataclass(frozen=True)
class LogRead:
    """Events in the order in which they were read. Duplicates are kept."""

    users: Coded
    items: Coded
    kinds: Coded
    baskets: Coded
    ids: Coded  # the events' own ids
    amounts: NDArray[np.float64]
    has_amount: NDArray[np.bool_]  # false if the source has no amount column; the amount is then 1
    times: NDArray[np.float64]
    starts: list[int]  # the first row of each source
    titles: dict[str, str]  # by item id
    is_export: bool  # whether every source is a file that recsql exported
    skipped: int
    notes: list[str]

    def as_arrays(self) -> EventArrays:
        """The events as columns of the table `events`. The column `sources` is left empty."""
        texts = {
            "user_id": self.users,
            "item_id": self.items,
            "kind": self.kinds,
            "basket_id": self.baskets,
            "event_id": self.ids,
            "sources": Coded([], np.full(len(self.times), -1, np.int32)),
        }
        numbers = {"acted_at": self.times, "amount": self.amounts, "has_amount": self.has_amount}
        return EventArrays(
            {name: each.codes for name, each in texts.items()} | numbers,
            {name: Vocabulary(each.texts) for name, each in texts.items()},
        )

    def select(
        self, kept: NDArray[np.bool_], users: Mapping[str, str] = {}, items: Mapping[str, str] = {}
    ) -> "LogRead":
        """Keep only the rows where `kept` is true. `users` and `items` map old ids to new ones."""
        kept_items = self.items.select(kept, items)
        titles = {items[old]: self.titles[old] for old in items.keys() & self.titles} | self.titles
        return replace(
            self,
            users=self.users.select(kept, users),
            items=kept_items,
            kinds=self.kinds.select(kept),
            baskets=self.baskets.select(kept),
            ids=self.ids.select(kept),
            amounts=self.amounts[kept],
            has_amount=self.has_amount[kept],
            times=self.times[kept],
            starts=[int(kept[:start].sum()) for start in self.starts],
            titles={id_: titles[id_] for id_ in kept_items.texts if id_ in titles},
        )


@dataclass
class Part:
    """The rows of one source, in the order in which they were read.

    Unlike in `Coded`, the lists of texts may be unsorted, and hold duplicates or unused texts.
    """

    columns: dict[Role, NDArray[Any]]  # a text column holds indexes into its `texts`, or -1
    texts: dict[Role, list[str]] = field(default_factory=dict)
    skipped: int = 0
    is_export: bool = False

    def __len__(self) -> int:
        return len(self.columns.get("item", ()))

    @property
    def is_log(self) -> bool:
        return "rating" not in self.columns


def part_of(roles: Iterable[Role], blocks: Iterable[Mapping[Role, NDArray[Any]]]) -> Part:
    """Concatenate blocks of rows into a `Part`. The caller fills in its `texts` afterwards."""
    # An `array` grows in place. `np.concatenate` would hold every column twice in memory.
    columns = {role: array("i" if role in TEXTS else "d") for role in roles}
    for block in blocks:
        for role, column in columns.items():
            values = (
                np.where(np.isnan(block[role]), -1, block[role]) if role in TEXTS else block[role]
            )
            column.frombytes(np.ascontiguousarray(values, column.typecode).view(np.uint8).data)
    return Part({role: np.asarray(column) for role, column in columns.items()})


def collect_ratings(parts: Sequence[Part], notes: list[str]) -> RatingsRead:
    """Combine the parts, keeping one rating for each user-item pair.

    Of two ratings, the one with the later time is kept. If either has no time, or the times are
    equal, the one that was read later is kept.
    """
    (user_ids, users), (item_ids, items) = _text_column(parts, "user"), _text_column(parts, "item")
    values, times = _numeric_column(parts, "rating"), _numeric_column(parts, "time")
    latest = _latest_rows(users.astype(np.int64) * len(item_ids) + items, times)
    return RatingsRead(
        user_ids,
        item_ids,
        users[latest],
        items[latest],
        values[latest],
        times[latest],
        repeated=len(users) - len(latest),
        skipped=sum(part.skipped for part in parts),
        notes=notes,
    )


def collect_log(parts: Sequence[Part], notes: list[str]) -> LogRead:
    users, items, kinds, baskets, titles, ids = (_text_column(parts, role) for role in TEXTS)
    return LogRead(
        users,
        items,
        kinds,
        baskets,
        ids,
        amounts=np.nan_to_num(_numeric_column(parts, "amount"), copy=False, nan=1),
        has_amount=np.repeat(["amount" in part.columns for part in parts], [*map(len, parts)]),
        times=_numeric_column(parts, "time"),
        starts=list(accumulate(map(len, parts[:-1]), initial=0)),
        titles=_most_frequent_titles(items, titles),
        is_export=all(part.is_export for part in parts),
        skipped=sum(part.skipped for part in parts),
        notes=notes,
    )


def _most_frequent_titles(items: Coded, titles: Coded) -> dict[str, str]:
    """Each item's most frequent title. Shops also write remarks like "damaged" in that column."""
    titled, width = (items.codes >= 0) & (titles.codes >= 0), len(titles.texts)
    pairs = items.codes[titled].astype(np.int64) * width + titles.codes[titled]
    pairs, counts = np.unique(pairs, return_counts=True)
    rarest_first = pairs[np.argsort(-counts, kind="stable")[::-1]].tolist()
    return {items.texts[pair // width]: titles.texts[pair % width] for pair in rarest_first}


def _numeric_column(parts: Sequence[Part], role: Role) -> NDArray[np.float64]:
    """One numeric column of all the parts, with NaN for the parts that lack it."""
    arrays = [p.columns[role] if role in p.columns else np.full(len(p), np.nan) for p in parts]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _text_column(parts: Sequence[Part], role: Role) -> Coded:
    """One text column of all the parts, with a single dictionary."""
    texts: list[str] = []
    shifted = []
    for part in parts:
        codes = part.columns.get(role, np.broadcast_to(np.int32(-1), len(part)))
        shifted.append(np.where(codes < 0, codes, codes + np.int32(len(texts))))
        texts += part.texts.get(role, [])
    return _compacted(texts, np.concatenate(shifted))


def _compacted(texts: list[str], codes: NDArray[np.int32]) -> Coded:
    """Sort the texts, drop duplicate and unused ones, and renumber the codes to match."""
    used = np.zeros(len(texts) + 1, np.bool_)  # the extra last element is for the code -1
    used[codes] = True
    order = sorted(np.flatnonzero(used[:-1]).tolist(), key=texts.__getitem__)
    ordered = list(map(texts.__getitem__, order))
    is_new = bytes(map(ne, ordered, chain([None], ordered)))
    positions = np.full(len(used), -1, np.int32)
    positions[order] = np.cumsum(np.frombuffer(is_new, np.uint8)) - 1
    return Coded(list(compress(ordered, is_new)), positions[codes])


def _latest_rows(pairs: NDArray[np.int64], times: NDArray[np.float64]) -> NDArray[np.intp]:
    """The row to keep for each user-item pair, ordered by pair. Sorts `pairs` in place."""
    order = np.argsort(pairs)
    pairs.sort()
    is_last = np.append(pairs[1:] != pairs[:-1], True)[: len(pairs)]
    if is_last.all():
        return order
    duplicated = np.flatnonzero(~is_last | ~np.roll(is_last, 1))
    rows, keys = order[duplicated], pairs[duplicated]
    rows = rows[np.lexsort((rows, keys))]
    # A row with no time replaces all before it, and is replaced by any row after it.
    untimed = np.isnan(times[rows])
    order[duplicated] = rows[np.lexsort((times[rows], ~untimed, np.cumsum(untimed), keys))]
    return order[is_last]
