"""An item's neighbors: by the model and, until enough people have rated it, by its description.

An item that has none from either gets those of `affinity`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from recsql import pipeline
from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.pipeline import Entry, Options, Page, Ranking, Reserved
from recsql.rows import Neighbor
from recsql.serving.model_cache import ModelCache
from recsql.serving.rankings import OneAtATime
from recsql.store import Item, ModelInfo, Store

if TYPE_CHECKING:
    from recsql.core.ratings import Indices
    from recsql.core.scoring import Scorer
    from recsql.serving.descriptions import Matcher
    from recsql.serving.snapshot import Snapshot

CONTENT = "content"  # the name of the ranking by descriptions


def of_one_item(
    store: Store, model: ModelInfo, item: Item, options: Options, cache: ModelCache
) -> list[Neighbor]:
    member, raters = store.scores.relating_member(model), store.ratings.raters(item.key)
    established = store.evidence.established_at()

    def by_model(position: int, n: int) -> list[Entry]:
        if member is None:
            return []
        if loaded := cache.get(store, model):
            return _with_evidence(store, model, item, n, loaded.nearest(store, member, item, n))
        with cache.timing(model):
            return _with_evidence(store, model, item, n)

    def by_description(position: int, n: int) -> list[Entry]:
        if (member is None and raters >= established) or not store.evidence.is_described(item.id):
            return []
        (alike,) = cache.descriptions(store).matcher(store)([item.id], n)
        co_raters = {entry[0]: entry[3] for entry in _with_evidence(store, model, item, n, alike)}
        return [(*entry[:3], co_raters.get(entry[0], 0)) for entry in alike]

    def by_affinity(position: int, n: int) -> list[Entry]:
        if member is None or not raters or not _affinity_can_stand_in(model):
            return []
        return _with_evidence(store, store.models.find("affinity"), item, n)

    names = (model.name, CONTENT, "affinity")
    rankings = map(OneAtATime, names, (by_model, by_description, by_affinity))
    (page,) = pipeline.run(_batch([item.id], [raters], established, *rankings), options)
    if member is None and raters and not page.picks:
        raise InputError(
            f"{model.name} does not relate items to each other. Try {option('model', 'affinity')}."
        )
    found = [
        Neighbor(item.id, rank, other_id, similarity, co_raters, title, ranking.name)
        for rank, ((other_id, similarity, title, co_raters), ranking, _) in page.ranked()
    ]
    if not store.scores.relates_by_baskets(model):
        return found
    with cache.timing(model):
        baskets = cache.shared_baskets(store, model, item.id, [row.other_id for row in found])
    return [row._replace(co_raters=count) for row, count in zip(found, baskets, strict=True)]


class AllItems:
    """Every item's neighbors, by arrays. It reads all that it needs when it is made.

    If the model does not relate items, `affinity` does, provided that its pairs are stored.
    """

    def __init__(
        self, store: Store, model: ModelInfo, snapshot: Snapshot, cache: ModelCache
    ) -> None:
        affinity = store.models.find("affinity")
        if store.scores.relating_member(model) is None and model.pairs_stored:
            model = affinity
        self._snapshot, self._name = snapshot, model.name
        self._raters, self._established = (
            dict(store.evidence.raters()),
            store.evidence.established_at(),
        )
        descriptions = cache.descriptions(store)
        self._match = descriptions.matcher(store)
        self._by_model = self._scorer(model, store.scores.relating_member(model))
        # Loading all of `affinity` pays only if some rated item has no description to go by.
        is_needed = _affinity_can_stand_in(model) and not descriptions.can_match([*self._raters])
        self._by_affinity = self._scorer(affinity, 0 if is_needed else None)

    def pages(self, options: Options, progress: Progress) -> Iterator[Page]:
        items = self._snapshot.items
        for numbers in self._snapshot.batches(len(items), options.depth):
            progress("Finding neighbors", int(numbers[0]), len(items))
            ids = items.ids_of(numbers)
            batch = _batch(
                ids,
                [self._raters.get(key, 0) for key in items.keys[numbers].tolist()],
                self._established,
                self._ranking(self._name, self._by_model, numbers),
                _ByDescription(ids, self._match),
                self._ranking("affinity", self._by_affinity, numbers),
            )
            yield from pipeline.run(batch, options)

    def _scorer(self, model: ModelInfo, member: int | None) -> Scorer | None:
        from recsql.core.item_likeness import likeness_scorer

        if member is None:
            return None
        return likeness_scorer(self._snapshot.model(model), member, len(self._snapshot.items))

    def _ranking(self, name: str, scorer: Scorer | None, numbers: Indices) -> Ranking:
        from recsql.pipeline.array_ranking import ArrayRanking

        if scorer is None:
            return OneAtATime(name, lambda position, n: [])
        return ArrayRanking(name, scorer, numbers, self._snapshot.available, self._snapshot.names)


@dataclass(eq=False)
class _ByDescription(Ranking):
    item_ids: Sequence[str]
    match: Matcher

    name, is_batched = CONTENT, True

    def best(self, positions: Sequence[int], n: int) -> list[list[Entry]]:
        return self.match([self.item_ids[position] for position in positions], n)


def _batch(
    item_ids: Sequence[str],
    raters: Sequence[int],
    established: float,
    model: Ranking,
    descriptions: Ranking,
    affinity: Ranking,
) -> pipeline.Batch:
    """The fewer raters an item has, the more of its places go to the ranking by descriptions.

    An unrated item has no such places: a model that knows it has read its description itself.
    """
    reserved = [
        Reserved(descriptions, partial(_is_within_share, (established - count) / established))
        if 0 < count < established
        else None
        for count in raters
    ]
    return pipeline.Batch(item_ids, model, stand_ins=(descriptions, affinity), reserved=reserved)


def _is_within_share(share: float, place: int) -> bool:
    """Spreads places evenly, so that the first k hold their share for every k."""
    return int(share * (place + 1) + 0.5) > int(share * place + 0.5)


def _with_evidence(
    store: Store, model: ModelInfo, item: Item, n: int, found: Sequence[Entry] | None = None
) -> list[Entry]:
    """The model's neighbors, or those that were `found`, each with its co-raters as its support."""
    rows = store.scores.similar(model, item, n, found)
    return [(row.other_id, row.similarity, row.title, row.co_raters) for row in rows]


def _affinity_can_stand_in(model: ModelInfo) -> bool:
    """Whether `affinity` may know an item that this model does not, and is quick to ask."""
    return bool(model.pairs_stored) and model.trained_at is not None
