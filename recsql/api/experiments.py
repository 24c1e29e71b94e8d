"""A/B tests."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recsql.api.base import Base
from recsql.arguments import Id, as_id

if TYPE_CHECKING:
    from recsql.core.ab_test import ExperimentReport


class Experiments(Base):
    def start_experiment(
        self, a: str, b: str, *, users: int, seed: int | None = None, goal: str | None = None
    ) -> None:
        """Split exposed users evenly between two stored models, planning for `users` in all.

        Args:
            a: The model to compare against.
            b: The model on trial.
            users: How many users to plan for.
            seed: Makes the random choices repeatable.
            goal: Only events of this kind convert.
        """
        with self._database.writing() as store:
            store.experiments.start(a, b, users, seed, goal)

    def log_exposure(self, user: Id) -> str:
        """Note that a user is about to see a list. Returns the model that serves them.

        Args:
            user: The user's id.
        """
        with self._database.writing() as store:
            store.experiments.log_exposure(user_id := store.merges.user(as_id(user, "a user")))
            return store.models.find(None, user_id).name

    def experiment_report(self) -> ExperimentReport:
        """The results of the running experiment, or else of the last."""
        with self._database.reading() as store:
            return store.experiments.report()

    def stop_experiment(self) -> ExperimentReport:
        """Keep the results, and return everyone to the default model."""
        with self._database.writing() as store:
            store.experiments.stop()
            return store.experiments.report()
