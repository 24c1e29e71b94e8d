"""Finishes the totals of a large import in short transactions, so that other writers go on.

The import's events are all stored by then. If the process dies, the next import, refresh or
rebuild takes up what is left in `pending_totals`.
"""

import time
from collections import Counter

from recsql.messages.progress import Progress
from recsql.store.file.database import Database

FIRST_STEP = 200  # user-item pairs
STEP_SECONDS = 0.3
# SQLite's busy handler tries again every 0.1 s, so a waiting writer gets in during such a pause.
PAUSE_SECONDS = 0.12


def let_others_write() -> None:
    time.sleep(PAUSE_SECONDS)


def finish_totals(database: Database, progress: Progress) -> Counter[str]:
    """Returns how many ratings were added, changed and removed."""
    with database.reading() as store:
        total = left = store.events.pending()
    fates, step = Counter[str](), FIRST_STEP
    while left:
        progress("Totalling", max(total - left, 0), total)
        let_others_write()
        with database.writing() as store, store.events.held():
            began = time.monotonic()
            store.events.resume(step)
            fates += store.events.retotal(progress)
            left = store.events.pending()
        step = max(int(step * min(STEP_SECONDS / (time.monotonic() - began), 2)), 1)
    return fates
