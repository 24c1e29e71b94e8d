"""Single changes to the ratings, and the ratings read back."""

import time
from collections.abc import Iterator

from sqlalchemy import Connection

from recsql.errors import NotFoundError
from recsql.resources import sql
from recsql.rows import Rating


def rate(connection: Connection, user_id: str, item_id: str, rating: float) -> Rating:
    run = connection.exec_driver_sql
    # An id with a key is known to the triggers, which would take a new 7.0 for a driver's slip.
    run("INSERT OR IGNORE INTO user_keys (user_id) VALUES (?)", (user_id,))
    run("INSERT OR IGNORE INTO item_keys (item_id) VALUES (?)", (item_id,))
    rated = Rating(user_id, item_id, rating, int(time.time()))
    run(sql("queries/rate"), rated._asdict())
    return rated


def forget_rating(connection: Connection, user_id: str, item_id: str) -> None:
    query = "DELETE FROM ratings WHERE user_id = ? AND item_id = ?"
    if not connection.exec_driver_sql(query, (user_id, item_id)).rowcount:
        raise NotFoundError(f"User {user_id} has not rated item {item_id}. Nothing was changed.")


def forget_user(connection: Connection, user_id: str) -> int:
    """Remove all that is stored about a user, and say how many ratings that was."""
    run = connection.exec_driver_sql
    # The triggers remove the rest of what the models know, along with the last rating.
    key = "(SELECT user_key FROM user_keys WHERE user_id = ?)"
    run(f"DELETE FROM user_weights WHERE neighbor_key = {key}", (user_id,))
    removed = [
        run(f"DELETE FROM {table} WHERE user_id = ?", (user_id,)).rowcount
        for table in ("ratings", "exposures", "events", "assignments")
    ]
    if not any(removed):
        raise NotFoundError(f"Nothing is stored about user {user_id}. Check the id.")
    return removed[0]


def export(connection: Connection) -> Iterator[Rating]:
    query = "SELECT user_id, item_id, rating, rated_at FROM timed_ratings ORDER BY user_id, item_id"
    for rows in connection.exec_driver_sql(query).partitions(10_000):
        yield from map(Rating._make, rows)


def rated_items(connection: Connection, user_key: int) -> dict[int, float]:
    """A user's ratings by item key."""
    query = "SELECT item_key, rating FROM keyed_ratings WHERE user_key = ?"
    return dict(connection.exec_driver_sql(query, (user_key,)).all())


def rated_ids(connection: Connection, user_id: str) -> set[str]:
    query = "SELECT item_id FROM ratings WHERE user_id = ?"
    return set(connection.exec_driver_sql(query, (user_id,)).scalars())
