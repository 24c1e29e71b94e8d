"""What the rest of recsql can do with the file, within one transaction."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

from sqlalchemy import Connection

from recsql.messages.progress import Progress
from recsql.rows import RebuildSummary
from recsql.store.experiments import Experiments
from recsql.store.identity.erasures import Erasures
from recsql.store.identity.merges import Merges
from recsql.store.identity.sides import ITEMS, USERS
from recsql.store.inspection import Inspection
from recsql.store.items.catalogue import Catalogue, TitleCache
from recsql.store.items.catalogue_writer import CatalogueWriter
from recsql.store.items.evidence import Evidence
from recsql.store.log.events import EventTable
from recsql.store.log.history import History
from recsql.store.log.kinds import EventKinds
from recsql.store.log.trend import Trend
from recsql.store.models.choices import Choices
from recsql.store.models.model_table import Models
from recsql.store.ratings.rating_table import RatingTable
from recsql.store.scoring.scores import Scores

if TYPE_CHECKING:
    from recsql.selfjoin.engine import Engine
    from recsql.store.arrays import Arrays
    from recsql.store.imports.events import EventImporter
    from recsql.store.imports.ratings import RatingImporter
    from recsql.store.imports.synced_ratings import SyncedRatings
    from recsql.store.log.event_rows import EventRows
    from recsql.store.pairs.pair_table import PairTable
    from recsql.store.writes.erasing import Eraser
    from recsql.store.writes.event_writer import EventWriter
    from recsql.store.writes.merging import Merger
    from recsql.store.writes.totals import EventTotals

Part = TypeVar("Part")


def _part(make: Callable[[Connection], Part]) -> cached_property[Part]:
    return cached_property(lambda store: make(store.connection))


class Store:
    """Each part is made on first use, so a transaction pays only for those that it needs."""

    def __init__(self, connection: Connection, titles: TitleCache, generation: object) -> None:
        self.connection = connection  # only for code within `recsql.store`
        self._titles, self._generation = titles, generation

    ratings = _part(RatingTable)
    events = _part(EventTable)
    history = _part(History)
    kinds = _part(EventKinds)
    trend = _part(Trend)
    evidence = _part(Evidence)
    models = _part(Models)
    choices = _part(Choices)
    scores = _part(Scores)
    experiments = _part(Experiments)
    inspection = _part(Inspection)
    merges = _part(Merges)
    erasures = _part(Erasures)
    catalogue_writer = _part(CatalogueWriter)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.connection, self._titles, self._generation)

    # A command that only reads should not wait for the writers to be imported.

    @cached_property
    def event_writer(self) -> EventWriter:
        from recsql.store.writes.event_writer import EventWriter

        return EventWriter(self.connection)

    @cached_property
    def totals(self) -> EventTotals:
        from recsql.store.writes.totals import EventTotals

        return EventTotals(self.connection)

    @cached_property
    def eraser(self) -> Eraser:
        from recsql.store.writes.erasing import Eraser

        return Eraser(self.connection)

    def merger(self, noun: Literal["user", "item"]) -> Merger:
        from recsql.store.writes.merging import Merger

        return Merger(self.connection, USERS if noun == "user" else ITEMS)

    # The rest import NumPy, which a command that makes one list or one rating should not wait for.

    @property
    def arrays(self) -> Arrays:
        from recsql.store.arrays import Arrays

        return Arrays(self.connection)

    @property
    def pairs(self) -> PairTable:
        from recsql.store.pairs.pair_table import PairTable

        return PairTable(self.connection)

    @property
    def event_rows(self) -> EventRows:
        from recsql.store.log.event_rows import EventRows

        return EventRows(self.connection)

    @property
    def rating_importer(self) -> RatingImporter:
        from recsql.store.imports.ratings import RatingImporter

        return RatingImporter(self.connection)

    @property
    def event_importer(self) -> EventImporter:
        from recsql.store.imports.events import EventImporter

        return EventImporter(self.connection)

    @property
    def synced_ratings(self) -> SyncedRatings:
        from recsql.store.imports.synced_ratings import SyncedRatings

        return SyncedRatings(self.connection)

    def rebuild(self, engine: Engine, progress: Progress) -> RebuildSummary:
        from recsql.store.writes.rebuilding import rebuild

        return rebuild(self.connection, engine, progress)
