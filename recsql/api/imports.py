"""Files in and out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace as replaced

from recsql import readers
from recsql.api.base import Base
from recsql.arguments import as_id, as_options, as_sources, as_weights
from recsql.readers import Source
from recsql.readers.options import NameOrNumber
from recsql.rows import Event, ImportSummary, ItemsSummary, Rating


class Imports(Base):
    def import_ratings(
        self,
        *sources: Source,
        replace: bool = False,
        sync: str | None = None,
        force: bool = False,
        max_pairs: int | None = None,
        neighbors: int | None = None,
        weight: Mapping[str, float] = {},
        user: NameOrNumber | None = None,
        item: NameOrNumber | None = None,
        rating: NameOrNumber | None = None,
        time: NameOrNumber | None = None,
        events: bool = False,
        kind: NameOrNumber | None = None,
        amount: NameOrNumber | None = None,
        basket: NameOrNumber | None = None,
        title: NameOrNumber | None = None,
        id: NameOrNumber | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
        wide: bool = False,
        items_in_rows: bool = False,
        drop: NameOrNumber | Iterable[NameOrNumber] = (),
        missing: str | float | Iterable[str | float] = (),
        day_first: bool | None = None,
        as_user: str | None = None,
        query: str | None = None,
        skip_bad_rows: bool = False,
    ) -> ImportSummary:
        """Add ratings or a log from files, data frames or rows, all or none.

        Args:
            sources: Paths, database URLs, data frames, open files or lists of rows.
            replace: Remove the ratings, or events, that these sources lack.
            sync: Names a source that is whole in this import. What it had and now lacks is removed.
            force: Let `sync` remove over a tenth of its source.
            max_pairs: Past so many item pairs, each item keeps only its strongest.
            neighbors: How many pairs each item then keeps.
            weight: What an event of each kind counts for.
            user: The column of users, by name or by number from 1. What is not given is worked out.
            item: The column of items.
            rating: The column of ratings.
            time: The column of times.
            events: Read a log, whatever the columns. Each of the next five implies it.
            kind: The column that says what happened, such as view or purchase.
            amount: The column of quantities.
            basket: The column of orders or sessions.
            title: The column of titles.
            id: The column of the events' own ids.
            delimiter: What separates the fields.
            header: Whether a row names the columns.
            encoding: Needed only if the letters come out wrong.
            sheet: The sheet of a workbook.
            wide: Read a matrix with a row for each user and a column for each item.
            items_in_rows: Read a matrix with a row for each item.
            drop: Columns to ignore.
            missing: Ratings that mean unrated or, in a log, users that mean a guest.
            day_first: How to read a date such as 01/02/2024.
            as_user: Whose ratings these are, in a file with no column of users.
            query: The SELECT that reads a SQLite file or a database URL.
            skip_bad_rows: Count bad rows instead of stopping at the first.
        """
        options = as_options(locals())
        from recsql.importing.options import ImportOptions
        from recsql.importing.run import run_import
        from recsql.training.pairs import settle_pairs

        source = None if sync is None else as_id(sync, "a source")
        asked = ImportOptions(replace, source, force, as_weights(weight), max_pairs, neighbors)
        read = readers.read(as_sources(sources), options, self._titles, self._progress)
        done = run_import(self._database, read, asked, self._progress)
        notes = done.notes + settle_pairs(self._database, self._progress)
        with self._database.reading() as store:
            model, automatic = store.models.find(None).name, store.models.are_automatic()
        return replaced(done, notes=notes, model=model, automatic=automatic)

    def import_items(
        self,
        source: Source,
        *,
        item: NameOrNumber | None = None,
        title: NameOrNumber | None = None,
        tags: NameOrNumber | Iterable[NameOrNumber] = (),
        available: NameOrNumber | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
        drop: NameOrNumber | Iterable[NameOrNumber] = (),
        query: str | None = None,
        skip_bad_rows: bool = False,
    ) -> ItemsSummary:
        """Add titles and tags, and hide or show items by a column of what is available.

        Args:
            source: A path, a database URL, a data frame, an open file or a list of rows.
            item: The column of ids, by name or by number from 1. What is not given is worked out.
            title: The column of titles.
            tags: The columns of tags.
            available: The column that says what is in stock.
            delimiter: What separates the fields.
            header: Whether a row names the columns.
            encoding: Needed only if the letters come out wrong.
            sheet: The sheet of a workbook.
            drop: Columns to ignore.
            query: The SELECT that reads a SQLite file or a database URL.
            skip_bad_rows: Count bad rows instead of stopping at the first.
        """
        options = as_options(locals())
        from recsql.importing.items import import_items

        return import_items(self._database, readers.read_items(source, options))

    def export(self) -> Iterator[Rating]:
        """Every rating, by user and item."""
        with self._database.reading() as store:
            yield from store.ratings.export()

    def export_events(self) -> Iterator[Event]:
        """Every event, in the order stored."""
        with self._database.reading() as store:
            yield from store.events.export()

    def _titles(self) -> dict[str, str]:
        if not self._database.is_made():
            return {}
        with self._database.reading() as store:
            return store.catalogue.titles()
