"""Finishes the totals of a large import in short transactions, so that other writers go on.

The import's events are all stored by then. If the process dies, the next import, refresh or
rebuild takes up what is left in `pending_totals`.
"""

import time
from collections import Counter

from recsql.messages.progress import Progress
from recsql.store.file.database import Database
from recsql.store.stepwise.pause import let_others_write

FIRST_STEP = 200  # totals in the first transaction; later ones are sized to take STEP_SECONDS
STEP_SECONDS = 0.3


def finish_totals(database: Database, progress: Progress) -> Counter[str]:
    """Returns how many ratings were added, changed and removed."""
    with database.reading() as store:
        total = left = store.totals.pending()
    outcomes, step = Counter[str](), FIRST_STEP
    while left:
        progress("Totalling", max(total - left, 0), total)
        let_others_write()
        with database.writing() as store, store.totals.deferred():
            began = time.monotonic()
            store.totals.resume(step)
            outcomes += store.totals.update(progress)
            left = store.totals.pending()
        step = max(int(step * min(STEP_SECONDS / (time.monotonic() - began), 2)), 1)
    return outcomes
