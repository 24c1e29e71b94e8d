"""Sends what was read to the import that suits it."""

from dataclasses import replace

from recsql.core.times import in_seconds
from recsql.errors import InputError
from recsql.importing.log import import_log
from recsql.importing.options import ImportOptions
from recsql.importing.ratings import import_ratings
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.readers import LogRead, RatingsRead
from recsql.rows import ImportSummary
from recsql.store import Database


def run_import(
    database: Database, read: RatingsRead | LogRead, options: ImportOptions, progress: Progress
) -> ImportSummary:
    read = replace(read, times=in_seconds(read.times))
    if not len(read.times):
        read = _nothing_read(database, read, options)
    if isinstance(read, LogRead):
        return import_log(database, read, options, progress)
    return import_ratings(database, read, options, progress)


def _nothing_read(
    database: Database, read: RatingsRead | LogRead, options: ImportOptions
) -> RatingsRead | LogRead:
    """Decide whether a query with no rows is a log or ratings, by what the file holds."""
    if options.replace and not options.force:
        raise InputError(
            f"The query returned no rows, so {option('replace', True)} would empty the file. "
            f"Nothing was changed. Check the query, or pass {option('force', True)}."
        )
    if not database.is_made():
        return read
    with database.reading() as store:
        of_events = store.events.are_totalled() or (
            options.sync and options.sync not in store.synced_ratings.sources()
        )
    return read if of_events or options.weights else RatingsRead.empty(read.notes)
