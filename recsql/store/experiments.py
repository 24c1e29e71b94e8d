"""Starts, counts and stops A/B tests. Triggers assign the arms."""

from random import Random
from typing import Any

from sqlalchemy import Connection, Row

from recsql.ab_test import Count, ExperimentReport, judge
from recsql.errors import RecsqlError
from recsql.resources import sql
from recsql.store import models

COIN_STATES = 2**31 - 1  # the modulus in sql/triggers/assign_arm.sql


def start(connection: Connection, a: str, b: str, users: int, seed: int | None) -> None:
    latest = _latest(connection)
    if latest and latest.stopped_at is None:
        raise RecsqlError(
            f"{latest.model_a} and {latest.model_b} are under test. "
            "Run `recsql experiment stop` first."
        )
    if models.find(connection, a).key == models.find(connection, b).key:
        raise RecsqlError(f"Both arms are {a}. For an A/A test, train it again with --name.")
    if not 2 <= users < 2**63:
        raise RecsqlError(f"--users cannot be {users}. Plan for at least 2.")
    connection.exec_driver_sql(
        "INSERT INTO experiments (model_a, model_b, planned_users, coin) VALUES (?, ?, ?, ?)",
        (a, b, int(users), Random(seed).randrange(1, COIN_STATES)),
    )


def stop(connection: Connection) -> None:
    if not connection.exec_driver_sql(sql("queries/stop_experiment")).rowcount:
        raise RecsqlError("No experiment is running. Start one with `recsql experiment start`.")


def report(connection: Connection) -> ExperimentReport:
    """On the running experiment, or else the last."""
    latest = _latest(connection)
    if latest is None:
        raise RecsqlError(
            "There is no experiment yet. Run `recsql experiment start A B --users N`."
        )
    rows = connection.exec_driver_sql(sql("queries/experiment_arms"), latest._asdict())
    counts = {row.model: Count(*row) for row in rows}
    a, b = (counts.get(name, Count(name, 0, 0)) for name in (latest.model_a, latest.model_b))
    return judge(a, b, latest.planned_users, running=latest.stopped_at is None)


def log_exposure(connection: Connection, user_id: str) -> str:
    """Returns the name of the model that now serves the user."""
    connection.exec_driver_sql("INSERT INTO exposures (user_id) VALUES (?)", (user_id,))
    arm = connection.exec_driver_sql(
        "SELECT model FROM assignments JOIN experiments USING (experiment_key)"
        " WHERE user_id = ? AND stopped_at IS NULL",
        (user_id,),
    ).scalar()
    return arm or models.find(connection, None).name


def log_event(connection: Connection, user_id: str, item_id: str | None) -> None:
    query = "INSERT INTO events (user_id, item_id) VALUES (?, ?)"
    connection.exec_driver_sql(query, (user_id, item_id))


def _latest(connection: Connection) -> Row[Any] | None:
    query = "SELECT * FROM experiments ORDER BY experiment_key DESC LIMIT 1"
    return connection.exec_driver_sql(query).first()
