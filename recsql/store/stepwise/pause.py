"""The pause between two transactions of a long job."""

import time

# SQLite's busy handler sleeps for up to 0.1 s between attempts. After a shorter pause, a writer
# that is waiting could miss every chance to take the lock.
PAUSE_SECONDS = 0.12


def let_others_write() -> None:
    time.sleep(PAUSE_SECONDS)
