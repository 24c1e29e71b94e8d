"""What the rest of recsql can do with the file, within one transaction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from sqlalchemy import Connection

from recsql.store.identity.erasures import Erasures
from recsql.store.identity.merges import Merges
from recsql.store.identity.sides import ITEMS, USERS
from recsql.store.inspection import Inspection
from recsql.store.items.catalogue import Catalogue, TitleCache
from recsql.store.items.evidence import Evidence
from recsql.store.log.events import EventTable
from recsql.store.log.experiments import Experiments
from recsql.store.log.trend import Trend
from recsql.store.models.choices import Choices
from recsql.store.models.model_table import Models
from recsql.store.ratings.rating_table import RatingTable
from recsql.store.scoring.scores import Scores
from recsql.store.writes.erasing import Eraser
from recsql.store.writes.merging import Merger

if TYPE_CHECKING:
    from recsql.store.arrays import Arrays
    from recsql.store.log.event_rows import EventRows
    from recsql.store.pairs.pair_table import PairTable
    from recsql.store.writes.importing import Importer


class Store:
    """The parts that need NumPy load on first use, so that a list or a rating starts quickly."""

    def __init__(self, connection: Connection, titles: TitleCache, generation: object) -> None:
        self._connection = connection
        self.ratings = RatingTable(connection)
        self.events = EventTable(connection)
        self.catalogue = Catalogue(connection, titles, generation)
        self.trend = Trend(connection)
        self.evidence = Evidence(connection)
        self.models = Models(connection)
        self.choices = Choices(connection)
        self.scores = Scores(connection)
        self.experiments = Experiments(connection)
        self.inspection = Inspection(connection)
        self.merges = Merges(connection)
        self.erasures = Erasures(connection)
        self.eraser = Eraser(connection)

    def merger(self, noun: Literal["user", "item"]) -> Merger:
        return Merger(self._connection, USERS if noun == "user" else ITEMS)

    @property
    def event_rows(self) -> EventRows:
        from recsql.store.log.event_rows import EventRows

        return EventRows(self._connection)

    @property
    def connection(self) -> Connection:
        """For the jobs within `recsql.store` that take several transactions."""
        return self._connection

    @property
    def importer(self) -> Importer:
        from recsql.store.writes.importing import Importer

        return Importer(self._connection)

    @property
    def pairs(self) -> PairTable:
        from recsql.store.pairs.pair_table import PairTable

        return PairTable(self._connection)

    @property
    def arrays(self) -> Arrays:
        from recsql.store.arrays import Arrays

        return Arrays(self._connection)
