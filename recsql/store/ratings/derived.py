"""The mirror and the counts that triggers derive from `ratings`, for writes that go around them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, column, func, select, table, true, tuple_

from recsql.core.size import Size
from recsql.resources import sql
from recsql.store.base import definitions
from recsql.store.base.schema import (
    item_keys,
    keyed_ratings,
    magnitudes,
    packed_ratings,
    ratings,
    state,
    totals,
    true_totals,
    user_keys,
)

PAIR_TRIGGERS = ("add_to_pairs", "add_to_cut_pairs", "subtract_from_pairs")
_COUNTING_TRIGGERS = ("add_to_counts", "subtract_from_counts", "user_after_retime")
_CALL_FOLD_IN_USER = table("call_fold_in_user", column("user_key"))
ALL_CHANGES = state.c.changes + state.c.log_changes


class PairState(NamedTuple):
    """The columns of `state` that concern the stored pairs."""

    max_pairs: int
    neighbors: int
    pairs_stored: bool
    pairs_cut: bool
    pairs_chosen: int | None
    choice_token: int | None
    all_changes: int  # what `pairs_chosen` would be if they were chosen now


def size(connection: Connection) -> Size:
    return Size(*connection.exec_driver_sql(sql("queries/size")).one())


def pairs_fit(connection: Connection, max_pairs: int) -> bool:
    """Whether the table may be whole. A small catalogue settles that without reading the users."""
    items = connection.execute(select(totals.c["items"])).scalar_one()
    return items**2 // 2 <= max_pairs or size(connection).fits(max_pairs)


def pair_state(connection: Connection) -> PairState:
    columns = state.c[PairState._fields[:-1]]
    return PairState._make(connection.execute(select(*columns, ALL_CHANGES)).one())


def start_cutting(connection: Connection) -> None:
    """From now on the table of pairs need not be whole. It loses no row until the next choice."""
    whole = state.update().filter_by(pairs_stored=True, pairs_cut=False)
    if connection.execute(whole.values(pairs_cut=True, pairs_chosen=None)).rowcount:
        definitions.create(connection)


@contextmanager
def without_triggers(connection: Connection, writes: int) -> Iterator[None]:
    """The block writes `ratings` and their mirror. This then does the triggers' counting."""
    with (
        definitions.suspended(
            connection, *definitions.triggers_starting("rating_"), *_COUNTING_TRIGGERS
        ),
        without_indexes(connection, keyed_ratings),
    ):
        yield
    recount(connection)
    connection.execute(state.update().values(changes=state.c.changes + writes))


@contextmanager
def without_indexes(connection: Connection, table: Table) -> Iterator[None]:
    """For a block that adds many rows: sorting once beats inserting at random."""
    run = connection.exec_driver_sql
    ours = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND name IN (?, ?, ?)"
    names = tuple(f"{table.name}_by_{order}" for order in ("item", "pair", "time"))
    indexes = run(ours, names).all()
    for name, _ in indexes:
        run(f"DROP INDEX {name}")
    yield
    for _, statement in indexes:
        run(statement)


def recount(connection: Connection) -> None:
    """Set the counts and sums of every user and item, and of the whole file, from the mirror."""
    run, mirror = connection.execute, keyed_ratings.c
    of_item = select(func.count(), func.total(mirror.rating)).where(
        mirror.item_key == item_keys.c.item_key
    )
    sums = tuple_(item_keys.c.rating_count, item_keys.c.rating_sum)
    run(item_keys.update().values({sums: of_item.scalar_subquery()}))
    count = select(func.count()).where(mirror.user_key == user_keys.c.user_key).scalar_subquery()
    # Setting a user's count sets triggers to work, so it is set only where it has changed.
    run(user_keys.update().where(user_keys.c.rating_count != count).values(rating_count=count))
    run(user_keys.delete().where(user_keys.c.rating_count == 0))
    run(totals.delete())
    run(totals.insert().from_select([*totals.c], select(true_totals)))
    count_magnitudes(connection)


def count_magnitudes(connection: Connection) -> None:
    connection.execute(magnitudes.delete())
    connection.exec_driver_sql(sql("queries/count_magnitudes"))


def unmirrored(connection: Connection) -> int:
    """How many ratings were written while the triggers were away."""
    return int(connection.exec_driver_sql(sql("queries/count_unmirrored")).scalar_one())


def remirror(connection: Connection) -> None:
    for keys, id_ in (user_keys, ratings.c.user_id), (item_keys, ratings.c.item_id):
        new = keys.insert().prefix_with("OR IGNORE")
        connection.execute(new.from_select([id_.name], select(id_).distinct()))
    with definitions.suspended(connection, *PAIR_TRIGGERS), without_triggers(connection, 1):
        connection.execute(keyed_ratings.delete())
        connection.exec_driver_sql(sql("queries/fill_mirror"))
    connection.execute(packed_ratings.delete())
    fold_in(connection, true())


def fold_in(connection: Connection, users: ColumnElement[bool]) -> None:
    """Recompute these users' biases and factors in every model."""
    chosen = select(user_keys.c.user_key).where(users)
    connection.execute(_CALL_FOLD_IN_USER.insert().from_select(["user_key"], chosen))


@contextmanager
def without_wiping(connection: Connection) -> Iterator[None]:
    """Free pages without first zeroing them, for large deletions that hold nothing personal."""
    connection.exec_driver_sql("PRAGMA secure_delete = FAST")
    try:
        yield
    finally:
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
