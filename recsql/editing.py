"""Changes that are not imports: writing a few rows, forgetting, and pruning."""

import warnings
from collections.abc import Sequence

from recsql.errors import InputError
from recsql.messages.progress import Progress
from recsql.messages.remedies import option
from recsql.rows import Event, Rating
from recsql.store import Database, ItemRow, Store


def write_ratings(database: Database, rows: Sequence[Rating]) -> list[Rating]:
    """Returns the ratings as they were stored, without those of erased users and items."""
    with database.writing(create=True, few=True) as store:
        kept = [row for row in rows if not store.erasures.covers(*row[:2], row.rated_at)]
        stored = [store.ratings.rate(_under_new_ids(store, row)) for row in kept]
    _warn_of_left_out(len(rows) - len(kept))
    return stored


def write_events(database: Database, rows: Sequence[Event], progress: Progress) -> list[Event]:
    """Returns the events as they were stored, without those that were erased or pruned."""
    with database.writing(create=True, few=True) as store:
        pruned_before = store.erasures.pruned_before()
        kept = [
            row
            for row in rows
            if not store.erasures.covers(*row[:2], row.acted_at)
            and (row.acted_at is None or row.acted_at >= pruned_before)
        ]
        stored = store.event_writer.add(kept, progress)
    _warn_of_left_out(len(rows) - len(kept))
    return stored


def write_items(database: Database, rows: Sequence[ItemRow]) -> int:
    """Returns how many rows were stored: all but those of blocked items."""
    with database.writing(create=True) as store:
        kept = [row for row in rows if not store.erasures.covers(None, row.item_id, None)]
        store.catalogue_writer.write(
            [row._replace(item_id=store.merges.item(row.item_id)) for row in kept]
        )
    _warn_of_left_out(len(rows) - len(kept))
    return len(kept)


def forget(
    database: Database, user_id: str | None, item_id: str | None, block: bool, progress: Progress
) -> int:
    """Returns how many ratings were removed."""
    if block and user_id is not None and item_id is not None:
        raise InputError(f"{option('block', True)} is for a whole user or item. Give only one.")
    with database.writing(erasing=True) as store:
        erased = store.eraser.erase(user_id, item_id, block, progress)
    # SQLite leaves copies of rows behind when it splits a page, and so does any client that has
    # `secure_delete` off when it deletes. Only rewriting the file removes those.
    with database.reading() as store:
        has_traces = store.inspection.holds_bytes(erased.user_ids)
    if has_traces:
        progress("Rewriting the file", 0, 0)
        database.compact()
    return erased.ratings


def prune(database: Database, before: float, progress: Progress) -> int:
    """Returns how many events were removed."""
    with database.writing() as store:
        count = store.eraser.prune(before, progress)
    progress("Rewriting the file", 0, 0)
    database.compact()
    return count


def _under_new_ids(store: Store, row: Rating) -> Rating:
    return row._replace(
        user_id=store.merges.user(row.user_id), item_id=store.merges.item(row.item_id)
    )


def _warn_of_left_out(count: int) -> None:
    if count:
        warnings.warn(
            f"Passed over {count:,} row{'s' * (count > 1)} of a blocked user or item, or from "
            "before an erasure or a prune.",
            stacklevel=4,
        )
