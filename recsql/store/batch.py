"""Changes many ratings at once, in whichever way holds the write lock for the least time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, CursorResult, column, func, select, table

from recsql.core.size import Size
from recsql.progress import Progress
from recsql.resources import sql
from recsql.store import definitions, derived
from recsql.store.schema import state, totals

# Costs in microseconds, measured on two cores. Only their ratios matter.
TRIGGERED_RATING = 60
RECOUNTED_RATING = 1
CHANGED_TERM = 4
REMOVED_TERM = 0.6
REBUILT_JOINED_ROW = 0.01
REBUILT_PAIR = 0.3
NOT_WORTH_WEIGHING = 200_000  # measuring the whole file could cost more

incoming = table("incoming", *map(column, ("user_key", "item_key", "rating", "rated_at", "fate")))
_LEAVING = table("leaving", column("item_key"), column("rating"))


@dataclass
class Batch:
    """Ratings in the temporary table `incoming`, each with its fate."""

    _connection: Connection

    def __post_init__(self) -> None:
        self._run("create_incoming")

    def judge(self, replace: bool) -> None:
        """Compare the incoming ratings with those stored. With `replace`, all others are to go."""
        self._run("judge_incoming", replace=replace)
        if replace:
            self._run("add_outgoing")

    def add_due(self) -> None:
        """Take in the totals of the stale pairs."""
        for step in ("key_due", "add_due", "unkey_undue"):
            self._run(step)

    def write(self, progress: Progress, new_limit: bool = False) -> Counter[str]:
        """Write the ratings, leave the pairs current, and count each fate."""
        connection = self._connection
        by_fate = select(incoming.c.fate, func.count()).group_by(incoming.c.fate)
        fates = Counter(dict(connection.execute(by_fate).all()))
        writes = fates["added"] + fates["changed"] + fates["removed"]
        was_stored = definitions.pairs_are_stored(connection)
        terms = self._run("count_terms").scalar_one() if was_stored else 0
        cost = self._cost(terms)
        in_place = was_stored and (
            cost <= NOT_WORTH_WEIGHING or cost <= self._rebuilding_cost(terms)
        )
        with (
            definitions.suspended(connection, *derived.PAIR_TRIGGERS, "fold_in_user"),
            self._changing_pairs() if in_place else nullcontext(),
        ):
            self._write_ratings(fates, writes)
        self._run("fold_in_incoming")
        self._drop("incoming")
        if fates["added"] or fates["changed"]:
            from recsql.store.packing import pack_ratings

            pack_ratings(connection)
        if new_limit or cost + TRIGGERED_RATING * writes > NOT_WORTH_WEIGHING:
            size = derived.size(connection)
            if not (in_place and size.fits(derived.max_pairs(connection))):
                from recsql.store.pairs import PairTable

                PairTable(connection).replace(size, progress)
        return fates

    def _cost(self, terms: float) -> float:
        return CHANGED_TERM * terms

    def _size_after(self, terms: float) -> Size:
        return derived.size(self._connection)

    def _rebuilding_cost(self, terms: float) -> float:
        size = self._size_after(terms)
        of_pairs = REBUILT_JOINED_ROW * size.joined_rows + REBUILT_PAIR * size.most_pairs
        return RECOUNTED_RATING * size.ratings + of_pairs

    @contextmanager
    def _changing_pairs(self) -> Iterator[None]:
        """Work out the changes from the ratings as they were, and apply them after the block."""
        self._run("create_pair_changes")
        yield
        with derived.without_wiping(self._connection):
            self._run("change_pairs")
            self._run("delete_empty_pairs")
        self._drop("pair_changes")

    def _write_ratings(self, fates: Counter[str], writes: int) -> None:
        # Additions go first: a user who had no rating for a moment would lose their factors.
        steps, mirroring = ["write_incoming"], ["mirror_incoming"]
        if fates["removed"]:
            steps.append("delete_outgoing")
            mirroring.append("unmirror_outgoing")
        stored = self._connection.execute(select(totals.c.ratings)).scalar_one()
        adjusts = self._connection.scalar(select(state.c.totalled > state.c.totalling))
        if adjusts or TRIGGERED_RATING * writes <= RECOUNTED_RATING * stored + NOT_WORTH_WEIGHING:
            for step in steps:
                self._run(step)
        else:
            with derived.without_triggers(self._connection, writes):
                for step in steps + mirroring:
                    self._run(step)
        if fates["retimed"]:
            self._run("retime_incoming")

    def _run(self, step: str, **parameters: object) -> CursorResult[Any]:
        return self._connection.exec_driver_sql(sql(f"batch/{step}"), parameters)

    def _drop(self, name: str) -> None:
        with derived.without_wiping(self._connection):
            self._connection.exec_driver_sql(f"DROP TABLE temp.{name}")


class Removal(Batch):
    """All of one user's ratings, to be removed. Their terms need no sorting or summing."""

    def __init__(self, connection: Connection, user_key: int) -> None:
        super().__init__(connection)
        self._run("add_user", user_key=user_key)

    def _cost(self, terms: float) -> float:
        return REMOVED_TERM * terms

    def _size_after(self, terms: float) -> Size:
        size = derived.size(self._connection)
        return size._replace(joined_rows=size.joined_rows - int(terms))

    @contextmanager
    def _changing_pairs(self) -> Iterator[None]:
        ratings = select(incoming.c.item_key, incoming.c.rating)
        rows = [row._asdict() for row in self._connection.execute(ratings)]
        self._run("create_leaving")
        self._connection.execute(_LEAVING.insert(), rows)
        yield
        for step in ("delete_lone_pairs", "subtract_leaving"):
            self._connection.exec_driver_sql(sql(f"batch/{step}"), rows)
        self._drop("leaving")
