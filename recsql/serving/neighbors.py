"""An item's neighbors: by the model or, for one that nobody has rated, by its description."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from recsql.errors import InputError
from recsql.remedies import option
from recsql.rows import Neighbor
from recsql.serving.memory import Memory
from recsql.store import Entry, Item, ModelInfo, Store

if TYPE_CHECKING:
    from recsql.serving.all_users import AllUsers


def neighbors(store: Store, model: ModelInfo, item: Item, n: int, memory: Memory) -> list[Neighbor]:
    member, found = store.scores.relating_member(model), []
    if member is not None and (loaded := memory.get(store, model)):
        found = store.scores.similar(model, item, n, loaded.nearest(store, member, item, n))
    elif member is not None:
        with memory.timing(model):
            found = store.scores.similar(model, item, n)
    if not found and not store.ratings.raters(item.key):
        alike = memory.new_items(store).matcher(store)(item.id, n)
        return [
            Neighbor(item.id, rank, other_id, likeness, 0, title, "content")
            for rank, (other_id, likeness, title, _) in enumerate(alike, 1)
        ]
    if member is None:
        raise InputError(
            f"{model.name} does not relate items to each other. Try {option('model', 'affinity')}."
        )
    return found


def of_every_item(
    store: Store, model: ModelInfo, everyone: AllUsers, n: int, memory: Memory
) -> Iterator[tuple[str, list[Entry]]]:
    """The same for each item's id, by arrays. The store is needed only until this returns.

    If the model does not relate items, `affinity` does, provided that its pairs are stored.
    """
    if store.scores.relating_member(model) is None and model.pairs_stored:
        model = store.models.find("affinity")
    member = store.scores.relating_member(model)
    by_model = () if member is None else everyone.neighbors(model, member, n)
    waiting = dict.fromkeys(item.id for item in store.catalogue.unrated())
    matcher = memory.new_items(store).matcher(store) if waiting else None

    def found() -> Iterator[tuple[str, list[Entry]]]:
        for item_id, entries in by_model:
            if entries:
                waiting.pop(item_id, None)
                yield item_id, entries
        if matcher:
            yield from ((item_id, matcher(item_id, n)) for item_id in waiting)

    return found()
