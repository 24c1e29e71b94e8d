"""Changes many ratings at once, in whichever way holds the write lock for the least time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from operator import add
from typing import Any

from sqlalchemy import Connection, CursorResult, column, func, select, table

from recsql.core.size import Size
from recsql.messages.progress import Progress
from recsql.resources import sql
from recsql.store.base import definitions
from recsql.store.base.large_writes import without_wiping
from recsql.store.base.schema import ROWID, events, packed_ratings, state, totals, user_keys
from recsql.store.pairs import pair_state
from recsql.store.ratings import derived

# What each thing costs, in microseconds on two cores. Only their ratios matter.
TRIGGERED_RATING = 60  # a rating written through the triggers
RECOUNTED_RATING = 1  # a stored rating, when all the counts are recomputed
CHANGED_TERM = 4  # one user's contribution to one item pair, changed in a whole table
REMOVED_TERM = 0.6  # the same, when the user is erased
CUT_TERM = 2  # the same, changed in a cut table
NEW_PAIR = 8  # an item pair added to a cut table
REBUILT_JOINED_ROW = 0.01  # to rebuild a whole table: a row of the self-join
REBUILT_PAIR = 0.3  # and an item pair stored
CUT_START = 400_000  # to rebuild a cut table: loading Numba
CUT_JOINED_ROW = 0.001  # a row of the self-join
CUT_ROW = 0.6  # a row stored
LOADED_EVENT = 1  # and an event read, for the trend
CHEAP_ENOUGH = 200_000  # below this, estimating the alternative could cost more than it saves

incoming = table(
    "incoming", *map(column, ("user_key", "item_key", "rating", "rated_at", "outcome"))
)
_CHANGED_USERS = select(incoming.c.user_key).where(
    incoming.c.outcome.not_in(["unchanged", "older"])
)
_LAST_EVENT = select(func.max(ROWID)).select_from(events)
_LEAVING = table("leaving", column("item_key"), column("rating"))


@dataclass
class Batch:
    """Ratings to write, in the temporary table `incoming`. Fill that, then call `write` once.

    Each row has an outcome, which says what it does to the stored rating: "added", "changed",
    "removed", "retimed" (only its time differs), "unchanged", or "older" (the stored one is later,
    and stays).
    """

    _connection: Connection

    def __post_init__(self) -> None:
        self._run("create_incoming")

    def compare(self, replace: bool) -> None:
        """Set each row's outcome. With `replace`, stored ratings that have no row are removed."""
        self._run("compare_incoming", replace=replace)
        if replace:
            self._run("add_outgoing")

    def add_new_totals(self) -> None:
        """Add a row for each stale total."""
        for step in ("add_user_keys", "add_new_totals", "delete_unused_user_keys"):
            self._run(step)

    def write(self, progress: Progress, new_limit: bool = False) -> Counter[str]:
        """Write the ratings and update the stored item pairs. Returns the count of each outcome.

        Every stored pair is exact afterwards, but choosing the strongest is left to `choose_pairs`.
        `new_limit` says that `max_pairs` was just set, which may turn their storing on or off.
        """
        connection = self._connection
        by_outcome = select(incoming.c.outcome, func.count()).group_by(incoming.c.outcome)
        outcomes = Counter(dict(connection.execute(by_outcome).all()))
        writes = outcomes["added"] + outcomes["changed"] + outcomes["removed"]
        found = pair_state.read(connection)
        switched = new_limit and bool(found.max_pairs) != bool(found.pairs_stored)
        in_place = found.pairs_stored and not switched and self._should_change_in_place()
        with (
            definitions.suspended(connection, *pair_state.PAIR_TRIGGERS, "fold_in_user"),
            self._changing_pairs() if in_place else nullcontext(),
        ):
            self._write_ratings(outcomes, writes)
        self._renew_users()
        if outcomes["added"] or outcomes["changed"]:
            from recsql.store.ratings.packing import pack_users

            pack_users(connection, select(incoming.c.user_key))
        self._drop("incoming")
        if switched or (found.pairs_stored and not in_place):
            from recsql.store.pairs.pair_table import PairTable

            PairTable(connection).replace(progress)
        return outcomes

    def _renew_users(self) -> None:
        """Do once for each changed user what the triggers would have done for each rating."""
        run, changes = self._connection.execute, select(state.c.changes).scalar_subquery()
        is_changed = user_keys.c.user_key.in_(_CHANGED_USERS)
        run(user_keys.update().where(is_changed).values(changed=changes))
        run(packed_ratings.delete().where(packed_ratings.c.user_key.in_(_CHANGED_USERS)))
        derived.fold_in(self._connection, is_changed)

    def _should_change_in_place(self) -> bool:
        """Whether changing the stored item pairs is quicker than rebuilding them.

        If a whole table would outgrow `max_pairs`, this also marks it as cut.
        """
        connection = self._connection
        found = pair_state.read(connection)
        cost, stored = self._cost(found), connection.execute(select(totals.c.ratings)).scalar_one()
        # Rebuilding a cut table reads every rating, so anything cheaper needs no estimate.
        if cost <= CHEAP_ENOUGH + RECOUNTED_RATING * stored * found.pairs_cut:
            return True
        size = Size(*map(add, derived.size(connection), self._run("growth").one()))
        if size.fits(found.max_pairs):
            rebuilding = REBUILT_JOINED_ROW * size.joined_rows + REBUILT_PAIR * size.most_pairs
        else:
            pair_state.start_cutting(connection)
            cost = self._cost(pair_state.read(connection))
            rebuilding = CUT_START + CUT_JOINED_ROW * size.joined_rows
            rebuilding += CUT_ROW * size.most_rows(found.neighbors)
            rebuilding += LOADED_EVENT * (connection.scalar(_LAST_EVENT) or 0)
        return cost <= RECOUNTED_RATING * size.ratings + rebuilding

    def _cost(self, found: pair_state.PairState) -> float:
        if not found.pairs_cut:
            return CHANGED_TERM * self._terms(found)
        new_pairs: float = self._run("count_new_pairs", neighbors=found.neighbors).scalar_one()
        return CUT_TERM * self._terms(found) + NEW_PAIR * new_pairs

    def _terms(self, found: pair_state.PairState) -> float:
        most_rows = found.neighbors if found.pairs_cut else 2**31
        return float(self._run("count_terms", most_rows=most_rows).scalar_one())

    @contextmanager
    def _changing_pairs(self) -> Iterator[None]:
        """Work out the changes from the ratings as they were, and apply them after the block."""
        found = pair_state.read(self._connection)
        for step in ("create_profiles", "fill_profiles", "index_profiles"):
            self._run(step)
        self._run("create_pair_changes", cut=found.pairs_cut, neighbors=found.neighbors)
        self._drop("batch_profiles")
        yield
        with without_wiping(self._connection):
            self._run("change_pairs")
            self._run("delete_empty_pairs")
        self._drop("pair_changes")
        if found.pairs_cut:
            self._run("store_incoming_pairs")

    def _write_ratings(self, outcomes: Counter[str], writes: int) -> None:
        # Additions go first: a user who had no rating for a moment would lose their factors.
        steps, copying = ["write_incoming"], ["copy_incoming"]
        if outcomes["removed"]:
            steps.append("delete_outgoing")
            copying.append("delete_outgoing_copies")
        stored = self._connection.execute(select(totals.c.ratings)).scalar_one()
        records_adjustments = self._connection.scalar(select(state.c.totalled > state.c.totalling))
        if (
            records_adjustments
            or TRIGGERED_RATING * writes <= RECOUNTED_RATING * stored + CHEAP_ENOUGH
        ):
            for step in steps:
                self._run(step)
        else:
            with derived.without_triggers(self._connection, writes):
                for step in steps + copying:
                    self._run(step)
        if outcomes["retimed"]:
            self._run("retime_incoming")

    def _run(self, step: str, **parameters: object) -> CursorResult[Any]:
        return self._connection.exec_driver_sql(sql(f"batch/{step}"), parameters)

    def _drop(self, name: str) -> None:
        with without_wiping(self._connection):
            self._connection.exec_driver_sql(f"DROP TABLE temp.{name}")


class Removal(Batch):
    """Removes all of one user's ratings. No item pair changes twice, so nothing is sorted."""

    def __init__(self, connection: Connection, user_key: int) -> None:
        super().__init__(connection)
        self._run("add_user", user_key=user_key)

    def _cost(self, found: pair_state.PairState) -> float:
        return 2 * REMOVED_TERM * self._terms(found)

    @contextmanager
    def _changing_pairs(self) -> Iterator[None]:
        ratings = select(incoming.c.item_key, incoming.c.rating)
        rows = [row._asdict() for row in self._connection.execute(ratings)]
        self._run("create_leaving")
        self._connection.execute(_LEAVING.insert(), rows)
        yield
        for step in ("delete_leaving_pairs", "subtract_leaving"):
            self._connection.exec_driver_sql(sql(f"batch/{step}"), rows)
        self._drop("leaving")
