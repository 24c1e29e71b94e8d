"""Imports ratings. Those that are stored already are set aside before the write lock is taken."""

from dataclasses import replace

from recsql.errors import InputError
from recsql.importing.options import ImportOptions
from recsql.importing.screening import Screened, screened
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.readers import RatingsRead
from recsql.rows import ImportSummary
from recsql.store import Database

MANY_RATINGS = 50_000  # for fewer, comparing in SQL is quicker than loading the stored ones


def import_ratings(
    database: Database, read: RatingsRead, options: ImportOptions, progress: Progress
) -> ImportSummary:
    if options.weights:
        raise InputError(
            f"{option('weight')} is for a log, and these are ratings. Nothing was imported. "
            f"Leave it out, or pass {option('events', True)} to count each row as an event."
        )
    source, unchanged = None, 0
    if len(read.values) > MANY_RATINGS and not (options.replace or options.sync):
        source, unchanged = _without_stored(database, read)
    with database.writing(create=True) as store:
        if source is None or not source.is_current(store):
            source, unchanged = screened(store, read), 0
        store.pairs.set_limit(neighbors=options.neighbors)
        lacking: list[dict[str, object]] = []
        if options.sync:
            lacking, before = store.synced_ratings.replace(source.read, options.sync)
            options.require_not_truncated(len(lacking), before, "ratings")
        summary = store.rating_importer.add(
            source.read, options.replace, options.max_pairs, progress, lacking
        )
    return replace(
        summary,
        unchanged=summary.unchanged + unchanged,
        repeated=source.read.repeated,
        skipped=read.skipped,
        notes=source.notes + summary.notes,
        left_out=source.erased,
    )


def _without_stored(
    database: Database, read: RatingsRead
) -> tuple[Screened[RatingsRead] | None, int]:
    """The screened ratings without those that are already stored, and the number of those."""
    if not database.is_made():
        return None, 0
    with database.reading() as store:
        source = screened(store, read)
        stored = store.rating_importer.are_stored(source.read)
    return replace(source, read=source.read.select(~stored)), int(stored.sum())
