"""Recomputes the counts and sums that triggers derive from `ratings`, after bulk writes."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, Connection, column, func, select, table, tuple_

from recsql.core.size import Size
from recsql.resources import sql
from recsql.store.base import definitions
from recsql.store.base.large_writes import without_indexes
from recsql.store.base.schema import (
    item_keys,
    keyed_ratings,
    magnitudes,
    state,
    totals,
    true_totals,
    user_keys,
)

_COUNTING_TRIGGERS = ("add_to_counts", "subtract_from_counts", "user_after_retime")
_CALL_FOLD_IN_USER = table("call_fold_in_user", column("user_key"))


def size(connection: Connection) -> Size:
    return Size(*connection.exec_driver_sql(sql("ratings/size")).one())


@contextmanager
def without_triggers(connection: Connection, writes: int) -> Iterator[None]:
    """The block must write both `ratings` and `keyed_ratings`. All counts are then recomputed."""
    with (
        definitions.suspended(
            connection, *definitions.triggers_starting("rating_"), *_COUNTING_TRIGGERS
        ),
        without_indexes(connection, keyed_ratings),
    ):
        yield
    recount(connection)
    connection.execute(state.update().values(changes=state.c.changes + writes))


def recount(connection: Connection) -> None:
    """Recompute the counts and sums of every user, every item and the whole file."""
    run, keyed = connection.execute, keyed_ratings.c
    of_item = select(func.count(), func.total(keyed.rating)).where(
        keyed.item_key == item_keys.c.item_key
    )
    sums = tuple_(item_keys.c.rating_count, item_keys.c.rating_sum)
    run(item_keys.update().values({sums: of_item.scalar_subquery()}))
    count = select(func.count()).where(keyed.user_key == user_keys.c.user_key).scalar_subquery()
    # Setting a count fires `user_after_recount`, so it is set only where it has changed.
    run(user_keys.update().where(user_keys.c.rating_count != count).values(rating_count=count))
    run(user_keys.delete().where(user_keys.c.rating_count == 0))
    run(totals.delete())
    run(totals.insert().from_select([*totals.c], select(true_totals)))
    count_magnitudes(connection)


def count_magnitudes(connection: Connection) -> None:
    connection.execute(magnitudes.delete())
    connection.exec_driver_sql(sql("ratings/count_magnitudes"))


def count_miscopied(connection: Connection) -> int:
    """How many ratings differ from their copy in `keyed_ratings`, as after a dropped trigger."""
    return int(connection.exec_driver_sql(sql("ratings/count_miscopied")).scalar_one())


def fold_in(connection: Connection, users: ColumnElement[bool]) -> None:
    """Recompute these users' biases and factors in every model."""
    chosen = select(user_keys.c.user_key).where(users)
    connection.execute(_CALL_FOLD_IN_USER.insert().from_select(["user_key"], chosen))
