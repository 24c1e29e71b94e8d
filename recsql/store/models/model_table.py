"""The list of stored models: finding, choosing and dropping them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from recsql.errors import InputError, NotFoundError
from recsql.messages.remedies import call
from recsql.resources import sql
from recsql.rows import StoredModel
from recsql.store.base import quick
from recsql.store.base.schema import arms, experiments, job_models, models, state, tuning_trials

PAIR_MODELS = ("distance", "affinity")
BUILT_IN = (*PAIR_MODELS, "trending")  # each is a model's name and its shape
AUTOMATIC = "auto"

Version = tuple[int, float | None, int]
"""Tells one training of a model from any other, and changes when its items' ids do."""
_VERSIONS = select(models.c.model_key, models.c.trained_at, models.c.revision)


class ModelInfo(NamedTuple):
    """What a request needs to know of a model without reading what it learned."""

    key: int
    name: str
    shape: str
    shapes: str  # of a blend's members too
    predicts_ratings: bool
    lowest: float | None
    highest: float | None
    ordinal: str | None
    seed: int | None
    trained_at: float | None
    pairs_stored: bool
    pairs_cut: bool
    repeats: bool
    has_steps: bool
    revision: int

    @property
    def version(self) -> Version:
        return self.key, self.trained_at, self.revision

    @property
    def reads_pairs(self) -> bool:
        return any(shape in self.shapes for shape in PAIR_MODELS)

    @property
    def has_all_pairs(self) -> bool:
        return bool(self.pairs_stored and not self.pairs_cut)

    @property
    def joins_ratings(self) -> bool:
        """Whether it reads pairs that are not stored, and so sums them for each request."""
        if not self.pairs_stored:
            return self.reads_pairs
        return bool(self.pairs_cut) and "distance" in self.shapes

    @property
    def reads_others(self) -> bool:
        """Whether it reads more than the pairs and one user's ratings: neighbors', or the log."""
        return any(shape in self.shapes for shape in ("user_weights", "own_items", "trending"))

    @property
    def reads_times(self) -> bool:
        timed = ("affinity", "own_items", "trending")
        return self.has_steps or any(shape in self.shapes for shape in timed)


@dataclass
class Models:
    _connection: Connection

    def find(
        self, name: str | None, user_id: str | None = None, for_rating: bool = False
    ) -> ModelInfo:
        """The model of this name or, with none, the one that serves this user or predicts."""
        parameters = {"name": name, "user_id": user_id, "for_rating": for_rating}
        row = quick.run(self._connection, sql("queries/find_model"), **parameters).fetchone()
        if row is None:
            raise NotFoundError(
                f'There is no model "{name}". Choose from {", ".join(self.specs())} or, if it is '
                f"an algorithm, run {call('train', name)} first."
            )
        return ModelInfo(*row)

    def of_arms(self, for_rating: bool = False) -> dict[str, str]:
        """The name of the model of each user whom an experiment takes from the default."""
        query = (
            select(arms.c.user_id, models.c.name)
            .join_from(arms, models, arms.c.model_key == models.c.model_key)
            .where(arms.c.predicts_ratings >= int(for_rating))
        )
        return dict(self._connection.execute(query).all())

    def listed(self) -> list[StoredModel]:
        rows = self._connection.exec_driver_sql(sql("queries/list_models"))
        return [
            StoredModel._make([name, bool(default), *rest, bool(stale)])
            for name, default, *rest, stale in rows
        ]

    def specs(self) -> dict[str, str]:
        return {model.name: model.spec for model in self.listed()}

    def versions(self) -> set[Version]:
        """The `version` of every model."""
        return set(quick.run(self._connection, _VERSIONS))

    def revise(self) -> None:
        """Have every model that is held in memory loaded again, since an item's id has changed."""
        self._connection.execute(models.update().values(revision=models.c.revision + 1))

    def are_automatic(self) -> bool:
        return self._connection.scalar(select(state.c.chosen_key)) is None

    def rename(self, name: str, new_name: str) -> None:
        """In place of any model of that name."""
        if new_name in self.specs():
            self.drop(new_name)
        self._connection.execute(models.update().where(models.c.name == name).values(name=new_name))

    def drop(self, name: str) -> None:
        """Remove a model. Whatever it was chosen for is chosen automatically again."""
        key = self.find(name).key
        self.require_changeable(name)
        choices = state.c.chosen_key, state.c.predictor_key
        self._connection.execute(state.update().values({c: func.nullif(c, key) for c in choices}))
        self._connection.execute(job_models.delete().filter_by(model_key=key))
        self._connection.execute(models.delete().where(models.c.served_key == key))

    def require_changeable(self, name: str) -> None:
        if name in (*BUILT_IN, AUTOMATIC):
            raise InputError(
                f"{name} is built in and always current: it is neither trained nor dropped. "
                f"{call('models')} lists the others."
            )
        if name in self.under_test():
            raise InputError(f"{name} is under test. Run {call('stop_experiment')} first.")

    def under_test(self) -> Sequence[str]:
        """The names of the running experiment's arms."""
        running = select(experiments.c.model_a, experiments.c.model_b).filter_by(stopped_at=None)
        return self._connection.execute(running).first() or ()

    def keep_leaderboard(self, trials: Sequence[Mapping[str, object]], split: str) -> None:
        """In place of the last one. The trials come best first."""
        shared = {"split": split, "tuned_at": time.time()}
        self._connection.execute(tuning_trials.delete())
        rows = [{"rank": rank, **trial, **shared} for rank, trial in enumerate(trials, 1)]
        self._connection.execute(tuning_trials.insert(), rows)
