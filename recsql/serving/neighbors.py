"""An item's neighbors: by the model and, until enough people have rated it, by its description.

An item that has none from either gets those of `affinity`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice, repeat
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, TypeVar

from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.rows import Neighbor
from recsql.serving.memory import Memory
from recsql.serving.request import description_share
from recsql.store import Entry, Item, ModelInfo, Store

if TYPE_CHECKING:
    from recsql.serving.all_users import AllUsers

BLOCK_ROWS = 100_000  # of neighbors, held in memory at once

Row = TypeVar("Row")


def neighbors(store: Store, model: ModelInfo, item: Item, n: int, memory: Memory) -> list[Neighbor]:
    member, raters = store.scores.relating_member(model), store.ratings.raters(item.key)
    established = store.evidence.established_at()
    found = [] if member is None else _by_model(store, model, member, item, n, memory)
    share = _share(raters, established, bool(found))
    may_describe = member is not None or raters < established
    if share and may_describe and store.evidence.is_described(item.id):
        alike = _by_description(store, model, item, n, memory)
        mixed = _mixed(found, alike, share, n, attrgetter("other_id"))
        found = [row._replace(rank=rank) for rank, row in enumerate(mixed, 1)]
    if found or not raters:
        return found
    if member is None:
        raise InputError(
            f"{model.name} does not relate items to each other. Try {option('model', 'affinity')}."
        )
    if _affinity_can_fill(model):
        return store.scores.similar(store.models.find("affinity"), item, n)
    return []


def of_every_item(
    store: Store, model: ModelInfo, everyone: AllUsers, n: int, memory: Memory, progress: Progress
) -> Iterator[tuple[str, list[Entry]]]:
    """The same for each item's id, by arrays. The store is needed only until this returns.

    If the model does not relate items, `affinity` does, provided that its pairs are stored.
    """
    affinity, items = store.models.find("affinity"), store.arrays.items()
    if store.scores.relating_member(model) is None and model.pairs_stored:
        model = affinity
    member, raters = store.scores.relating_member(model), dict(store.evidence.raters())
    established, new_items = store.evidence.established_at(), memory.new_items(store)
    match = new_items.matcher(store)

    def lists(by: ModelInfo, member: int | None) -> Iterator[list[Entry]]:
        found = repeat(("", [])) if member is None else everyone.neighbors(by, member, n)
        return (entries for _, entries in found)

    # Its pairs are loaded only if some rated item has no description to fall back on.
    needs_affinity = _affinity_can_fill(model) and not new_items.can_match([*raters])
    by_model, by_affinity = lists(model, member), lists(affinity, 0 if needs_affinity else None)

    def blocks() -> Iterator[tuple[str, list[Entry]]]:
        step = max(BLOCK_ROWS // n, 1)
        for start in range(0, len(items), step):
            progress("Finding neighbors", start, len(items))
            ids, keys = items.ids[start : start + step], items.keys[start : start + step].tolist()
            found = dict(zip(ids, islice(by_model, len(ids)), strict=True))
            shares = {
                id_: _share(raters.get(key, 0), established, bool(found[id_]))
                for id_, key in zip(ids, keys, strict=True)
            }
            described = [id_ for id_ in ids if shares[id_]]
            for id_, alike in zip(described, match(described, n), strict=True):
                found[id_] = _mixed(found[id_], alike, shares[id_], n, itemgetter(0))
            for id_, last_resort in zip(ids, by_affinity, strict=False):
                yield id_, found[id_] or last_resort

    return blocks()


def _by_model(
    store: Store, model: ModelInfo, member: int, item: Item, n: int, memory: Memory
) -> list[Neighbor]:
    if loaded := memory.get(store, model):
        return store.scores.similar(model, item, n, loaded.nearest(store, member, item, n))
    with memory.timing(model):
        return store.scores.similar(model, item, n)


def _by_description(
    store: Store, model: ModelInfo, item: Item, n: int, memory: Memory
) -> list[Neighbor]:
    (alike,) = memory.new_items(store).matcher(store)([item.id], n)
    co_raters = {row.other_id: row.co_raters for row in store.scores.similar(model, item, n, alike)}
    return [
        Neighbor(item.id, rank, other_id, likeness, co_raters.get(other_id, 0), title, "content")
        for rank, (other_id, likeness, title, _) in enumerate(alike, 1)
    ]


def _affinity_can_fill(model: ModelInfo) -> bool:
    """Whether `affinity` may know an item that this model does not, and is quick to ask."""
    return bool(model.pairs_stored) and model.trained_at is not None


def _share(raters: int, established: float, model_has_neighbors: bool) -> float:
    """The share of an item's neighbors that come from its description."""
    if not model_has_neighbors:
        return 1
    # A model that has neighbors for an unrated item has read its description itself.
    return description_share(raters, established) if 0 < raters < established else 0


def _mixed(
    by_model: list[Row], described: list[Row], share: float, n: int, id_of: Callable[[Row], str]
) -> list[Row]:
    """Interleave two rankings, whose scores cannot be compared.

    The second gets its `share` of the first k places, for every k. Once either runs out, the other
    fills the list.
    """
    if not by_model:
        return described
    mixed: dict[str, Row] = {}
    first, second = (
        (row for row in rows if id_of(row) not in mixed) for rows in (by_model, described)
    )
    for place in range(n):
        second_is_due = int(share * (place + 1) + 0.5) > int(share * place + 0.5)
        due, other = (second, first) if second_is_due else (first, second)
        if (row := next(due, None) or next(other, None)) is None:
            break
        mixed[id_of(row)] = row
    return [*mixed.values()]
