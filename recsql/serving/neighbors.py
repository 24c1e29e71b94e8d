"""An item's neighbors: by the model or, for one that nobody has rated, by its description."""

from recsql.errors import InputError
from recsql.remedies import option
from recsql.rows import Neighbor
from recsql.serving.memory import Memory
from recsql.store import Item, ModelInfo, Store


def neighbors(store: Store, model: ModelInfo, item: Item, n: int, memory: Memory) -> list[Neighbor]:
    relates = store.scores.relates_items(model)
    found = store.scores.similar(model, item, n) if relates else []
    if not found and not store.ratings.raters(item.key):
        alike = memory.new_items(store).like(store, item, n)
        return [
            Neighbor(item.id, rank, other_id, likeness, 0, title, "content")
            for rank, (other_id, likeness, title, _) in enumerate(alike, 1)
        ]
    if not relates:
        raise InputError(
            f"{model.name} does not relate items to each other. Try {option('model', 'affinity')}."
        )
    return found
