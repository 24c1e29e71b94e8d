"""Starts, counts and stops A/B tests. Triggers assign the arms."""

from dataclasses import dataclass
from random import Random
from typing import Any

from sqlalchemy import Connection, Row, select

from recsql.core.ab_test import Count, ExperimentReport, judge
from recsql.errors import InputError, NotFoundError
from recsql.messages.remedies import call, option
from recsql.resources import sql
from recsql.store.base.schema import experiments, exposures
from recsql.store.log.kinds import EventKinds
from recsql.store.models.model_table import Models

COIN_STATES = 2**31 - 1  # the modulus in sql/triggers/experiments/assign_arm.sql


@dataclass
class Experiments:
    _connection: Connection

    def start(self, a: str, b: str, users: int, seed: int | None, goal: str | None) -> None:
        latest, models = self._latest(), Models(self._connection)
        if latest and latest.stopped_at is None:
            raise InputError(
                f"{latest.model_a} and {latest.model_b} are under test. "
                f"Run {call('stop_experiment')} first."
            )
        if models.find(a).key == models.find(b).key:
            raise InputError(
                f"Both arms are {a}. For an A/A test, train it again with {option('name')}."
            )
        if not 2 <= users < 2**63:
            raise InputError(f"{option('users')} cannot be {users}. Plan for at least 2.")
        coin = Random(seed).randrange(1, COIN_STATES)
        row = {"model_a": a, "model_b": b, "planned_users": int(users), "coin": coin}
        row["goal"] = goal and EventKinds(self._connection).look_up([goal])[goal].usual
        self._connection.execute(experiments.insert(), row)

    def stop(self) -> None:
        if not self._connection.exec_driver_sql(sql("queries/stop_experiment")).rowcount:
            raise NotFoundError(
                f"No experiment is running. Start one with {call('start_experiment')}."
            )

    def report(self) -> ExperimentReport:
        """On the running experiment, or else the last."""
        latest = self._latest()
        if latest is None:
            start = call("start_experiment", "A", "B", users=...)
            raise NotFoundError(f"There is no experiment yet. Run {start}.")
        rows = self._connection.exec_driver_sql(sql("queries/experiment_arms"), latest._asdict())
        counts = {row.model: Count(*row) for row in rows}
        a, b = (counts.get(name, Count(name, 0, 0)) for name in (latest.model_a, latest.model_b))
        return judge(a, b, latest.planned_users, running=latest.stopped_at is None)

    def log_exposure(self, user_id: str) -> None:
        self._connection.execute(exposures.insert(), {"user_id": user_id})

    def _latest(self) -> Row[Any] | None:
        query = select(experiments).order_by(experiments.c.experiment_key.desc()).limit(1)
        return self._connection.execute(query).first()
