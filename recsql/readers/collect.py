"""Joining what several sources hold into one set of ratings, or one log."""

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

TEXTS: tuple[Role, ...] = ("user", "item", "kind", "basket", "title", "id")


class Coded(NamedTuple):
    texts: list[str]  # sorted, distinct, and each used
    codes: NDArray[np.int32]  # each row's position in `texts`; -1 where it has none

    def select(self, rows: NDArray[Any], renamed: Mapping[str, str] = {}) -> "Coded":
        """Only these rows, with some texts replaced by others."""
        return _tidied([renamed.get(text, text) for text in self.texts], self.codes[rows])


@dataclass(frozen=True)
class RatingsRead:
    """Ratings sorted by user and item, with each pair once."""

    user_ids: list[str]  # sorted, distinct, and each used
    item_ids: list[str]
    users: NDArray[np.int32]  # positions in `user_ids`
    items: NDArray[np.int32]
    values: NDArray[np.float64]
    times: NDArray[np.float64]  # Unix seconds; NaN where there is none
    repeated: int  # rows that gave way to a later rating of the same pair
    skipped: int  # bad rows
    notes: list[str]  # lines to show: what was read, and what was left out

    @staticmethod
    def empty(notes: list[str]) -> "RatingsRead":
        return collect_ratings([Part({})], notes)

    def select(
        self, rows: NDArray[Any], users: Mapping[str, str] = {}, items: Mapping[str, str] = {}
    ) -> "RatingsRead":
        """Only these rows, in this order, with some ids replaced by others."""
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
    """Events in the order read, with every repeat."""

    users: Coded
    items: Coded
    kinds: Coded
    baskets: Coded
    ids: Coded
    amounts: NDArray[np.float64]
    has_amount: NDArray[np.bool_]  # false where the source has no such column, and the amount is 1
    times: NDArray[np.float64]
    starts: list[int]  # the first row of each source
    titles: dict[str, str]  # by item id
    is_export: bool  # whether recsql wrote every source
    skipped: int
    notes: list[str]

    def as_arrays(self) -> EventArrays:
        """As rows of the table `events`, which have no sources yet."""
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
        """Only these rows, with some ids replaced by others."""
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
    """One source's rows in the order read. Texts may repeat in their lists, or go unused."""

    columns: dict[Role, NDArray[Any]]  # for the roles in `texts`, positions there, or -1
    texts: dict[Role, list[str]] = field(default_factory=dict)
    skipped: int = 0
    is_export: bool = False

    def __len__(self) -> int:
        return len(self.columns.get("item", ()))

    @property
    def is_log(self) -> bool:
        return "rating" not in self.columns


def part_of(roles: Iterable[Role], blocks: Iterable[Mapping[Role, NDArray[Any]]]) -> Part:
    """Blocks of columns, end to end. The caller supplies the texts."""
    # These grow in place, with no final copy.
    columns = {role: array("i" if role in TEXTS else "d") for role in roles}
    for block in blocks:
        for role, column in columns.items():
            values = (
                np.where(np.isnan(block[role]), -1, block[role]) if role in TEXTS else block[role]
            )
            column.frombytes(np.ascontiguousarray(values, column.typecode).view(np.uint8).data)
    return Part({role: np.asarray(column) for role, column in columns.items()})


def collect_ratings(parts: Sequence[Part], notes: list[str]) -> RatingsRead:
    """Of two ratings of one pair, the later time wins; without both times, the later row."""
    (user_ids, users), (item_ids, items) = _coded(parts, "user"), _coded(parts, "item")
    values, times = _joined(parts, "rating"), _joined(parts, "time")
    winners = _winners(users.astype(np.int64) * len(item_ids) + items, times)
    return RatingsRead(
        user_ids,
        item_ids,
        users[winners],
        items[winners],
        values[winners],
        times[winners],
        repeated=len(users) - len(winners),
        skipped=sum(part.skipped for part in parts),
        notes=notes,
    )


def collect_log(parts: Sequence[Part], notes: list[str]) -> LogRead:
    users, items, kinds, baskets, titles, ids = (_coded(parts, role) for role in TEXTS)
    return LogRead(
        users,
        items,
        kinds,
        baskets,
        ids,
        amounts=np.nan_to_num(_joined(parts, "amount"), copy=False, nan=1),
        has_amount=np.repeat(["amount" in part.columns for part in parts], [*map(len, parts)]),
        times=_joined(parts, "time"),
        starts=list(accumulate(map(len, parts[:-1]), initial=0)),
        titles=_commonest(items, titles),
        is_export=all(part.is_export for part in parts),
        skipped=sum(part.skipped for part in parts),
        notes=notes,
    )


def _commonest(items: Coded, titles: Coded) -> dict[str, str]:
    """Each item's usual title: shops also write remarks such as "damaged" in that column."""
    titled, width = (items.codes >= 0) & (titles.codes >= 0), len(titles.texts)
    pairs = items.codes[titled].astype(np.int64) * width + titles.codes[titled]
    pairs, counts = np.unique(pairs, return_counts=True)
    rarest_first = pairs[np.argsort(-counts, kind="stable")[::-1]].tolist()
    return {items.texts[pair // width]: titles.texts[pair % width] for pair in rarest_first}


def _joined(parts: Sequence[Part], role: Role) -> NDArray[np.float64]:
    arrays = [p.columns[role] if role in p.columns else np.full(len(p), np.nan) for p in parts]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _coded(parts: Sequence[Part], role: Role) -> Coded:
    texts: list[str] = []
    shifted = []
    for part in parts:
        codes = part.columns.get(role, np.broadcast_to(np.int32(-1), len(part)))
        shifted.append(np.where(codes < 0, codes, codes + np.int32(len(texts))))
        texts += part.texts.get(role, [])
    return _tidied(texts, np.concatenate(shifted))


def _tidied(texts: list[str], codes: NDArray[np.int32]) -> Coded:
    """The same values, with the texts sorted, distinct and each used."""
    used = np.zeros(len(texts) + 1, np.bool_)  # the last place is where -1 points
    used[codes] = True
    order = sorted(np.flatnonzero(used[:-1]).tolist(), key=texts.__getitem__)
    ordered = list(map(texts.__getitem__, order))
    is_new = bytes(map(ne, ordered, chain([None], ordered)))
    positions = np.full(len(used), -1, np.int32)
    positions[order] = np.cumsum(np.frombuffer(is_new, np.uint8)) - 1
    return Coded(list(compress(ordered, is_new)), positions[codes])


def _winners(pairs: NDArray[np.int64], times: NDArray[np.float64]) -> NDArray[np.intp]:
    """The row that counts for each pair, in order of pair."""
    order = np.argsort(pairs)
    pairs.sort()
    is_last = np.append(pairs[1:] != pairs[:-1], True)[: len(pairs)]
    if is_last.all():
        return order
    contested = np.flatnonzero(~is_last | ~np.roll(is_last, 1))
    rows, keys = order[contested], pairs[contested]
    rows = rows[np.lexsort((rows, keys))]
    # A row with no time replaces all before it, and is replaced by any row after it.
    untimed = np.isnan(times[rows])
    order[contested] = rows[np.lexsort((times[rows], ~untimed, np.cumsum(untimed), keys))]
    return order[is_last]
