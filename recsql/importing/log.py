"""Imports a log. It is compared outside the write lock, which is held only for what changed."""

from dataclasses import replace

import numpy as np

from recsql.importing.comparing import LogChanges, compare
from recsql.importing.options import ImportOptions
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.readers import LogRead
from recsql.rows import ImportSummary
from recsql.store import Database, Store, finish_totals, let_others_write

ATTEMPTS = 3  # without the lock; after so many conflicts, it compares while holding the lock
RELABELLED_AT_ONCE = 50_000  # rows in one transaction


def import_log(
    database: Database, read: LogRead, options: ImportOptions, progress: Progress
) -> ImportSummary:
    attempts = (_without_lock(database, read, options, progress) for _ in range(ATTEMPTS))
    summary = next(filter(None, attempts), None) or _under_lock(database, read, options, progress)
    outcomes = finish_totals(database, progress)
    counts = {
        name: getattr(summary, name) + outcomes[name] for name in ("added", "changed", "removed")
    }
    return replace(summary, **counts)


def _without_lock(
    database: Database, read: LogRead, options: ImportOptions, progress: Progress
) -> ImportSummary | None:
    """None if this import needs the lock throughout, or another writer touched the same events."""
    if options.replace or not database.is_made():
        return None
    with database.reading() as store:
        if store.totals.would_start() or store.kinds.changed_weights(options.weights):
            return None
        progress("Comparing events", 0, 0)
        changes = _compared(store, read, options)
    # A first sync sets `sources` on every stored event. No list depends on that column, so it is
    # written ahead, in short transactions.
    for start in range(0, len(changes.relabelled), RELABELLED_AT_ONCE):
        progress("Naming the source", start, len(changes.relabelled))
        some = changes.relabelled.select(slice(start, start + RELABELLED_AT_ONCE))
        with database.writing() as store:
            if not store.event_rows.are_unchanged(some):
                return None
            store.event_rows.set_sources(some)
        let_others_write()
    with database.writing() as store, store.totals.deferred():
        return _write(store, changes, options, progress) if changes.are_current(store) else None


def _under_lock(
    database: Database, read: LogRead, options: ImportOptions, progress: Progress
) -> ImportSummary:
    with database.writing(create=True) as store, store.totals.deferred():
        store.kinds.set_weights(options.weights)
        store.totals.start()
        if options.replace:
            store.event_writer.start_over()
        changes = _compared(store, read, options)
        store.event_rows.set_sources(changes.relabelled)
        return _write(store, changes, options, progress)


def _compared(store: Store, read: LogRead, options: ImportOptions) -> LogChanges:
    changes = compare(store, read, options.sync)
    options.require_not_truncated(changes.lacking, changes.synced_before, "events")
    return changes


def _write(
    store: Store, changes: LogChanges, options: ImportOptions, progress: Progress
) -> ImportSummary:
    read, notes = changes.source.read, changes.source.notes
    store.pairs.set_limit(neighbors=options.neighbors)
    if np.any((read.kinds.codes < 0) & (read.baskets.codes >= 0)):
        store.totals.count_in_purchases()
    summary = store.event_importer.write(
        changes.inserted, changes.deleted, options.max_pairs, progress
    )
    if not store.events.are_totalled():
        notes.append(
            "The stored ratings are stars, so these events were logged and not added to them. "
            f"To learn from the events instead, pass {option('replace', True)}."
        )
    return replace(
        summary,
        skipped=read.skipped,
        notes=notes,
        events=len(changes.inserted) - changes.changed,
        guest_events=changes.new_guest_events,
        known_events=len(read.times) - len(changes.inserted),
        titles=store.catalogue_writer.add_missing_titles(read.titles),
        changed_events=changes.changed,
        removed_events=len(changes.deleted) - changes.changed,
        left_out=changes.source.erased + changes.source.pruned,
    )
