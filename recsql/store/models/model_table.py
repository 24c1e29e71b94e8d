"""The list of stored models: finding, choosing and dropping them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from recsql.errors import InputError, NotFoundError
from recsql.messages.remedies import call
from recsql.resources import sql
from recsql.rows import Job, StoredModel
from recsql.store.base import quick
from recsql.store.base.schema import arms, experiments, job_models, models, state, tuning_trials
from recsql.store.models.shapes import MEMBER_SHAPES, SHAPES, Shape

# Each built-in model has a shape of its own, and is named after it.
BUILT_IN = tuple(name for name, shape in SHAPES.items() if shape.is_built_in)
PAIR_MODELS = tuple(name for name, shape in SHAPES.items() if shape.reads_pairs)
AUTOMATIC = "auto"

Version = tuple[int, float | None, int]
"""Identifies one training of a model. It also changes when an item is merged or erased."""
_VERSIONS = select(models.c.model_key, models.c.trained_at, models.c.revision)


class ModelInfo(NamedTuple):
    """What a request needs to know of a model without reading what it learned."""

    key: int
    name: str
    shape: str
    shape_list: str  # its shape and those of any members, separated by commas
    predicts_ratings: bool
    lowest: float | None
    highest: float | None
    ordinal: str | None
    seed: int | None
    trained_at: float | None
    pairs_stored: bool
    pairs_cut: bool
    repeats: bool
    has_steps: bool  # whether it, or a member, has rows in `model_steps`
    revision: int
    baseline: str | None  # "trending" or "popular", if it is that or has it as a member

    @property
    def version(self) -> Version:
        return self.key, self.trained_at, self.revision

    @property
    def own_shape(self) -> Shape:
        return SHAPES[self.shape]

    @property
    def scoring_shapes(self) -> tuple[Shape, ...]:
        """The distinct shapes of a blend's members or, for any other model, its own."""
        return _scoring_shapes(self.shape_list)

    @property
    def shapes(self) -> list[str]:
        """The names of its `scoring_shapes`."""
        return [shape.name for shape in self.scoring_shapes]

    @property
    def has_factors(self) -> bool:
        return any(shape.has_factors for shape in self.scoring_shapes)

    @property
    def serves_visitors(self) -> bool:
        return self.own_shape.serves_visitors

    @property
    def reads_pairs(self) -> bool:
        return any(shape.reads_pairs for shape in self.scoring_shapes)

    @property
    def has_all_pairs(self) -> bool:
        return bool(self.pairs_stored and not self.pairs_cut)

    @property
    def joins_ratings(self) -> bool:
        """Whether it reads item pairs that are not stored, and so sums them for each request."""
        if not self.pairs_stored:
            return self.reads_pairs
        return bool(self.pairs_cut) and any(shape.needs_all_pairs for shape in self.scoring_shapes)

    @property
    def reads_others(self) -> bool:
        """Whether a score depends on other users' ratings or on the log, as they are now."""
        return any(shape.reads_others for shape in self.scoring_shapes)

    @property
    def reads_times(self) -> bool:
        return self.has_steps or any(shape.reads_times for shape in self.scoring_shapes)


@cache
def _scoring_shapes(shape_list: str) -> tuple[Shape, ...]:
    names = shape_list.split(",")
    return tuple(shape for shape in MEMBER_SHAPES if shape.name in names)


@dataclass
class Models:
    _connection: Connection

    def find(self, name: str | None, user_id: str | None = None, job: Job = "ranking") -> ModelInfo:
        """The model of this name or, with none, the one that does the job for this user."""
        parameters = {"name": name, "user_id": user_id, "job": job}
        row = quick.run(self._connection, sql("queries/find_model"), **parameters).fetchone()
        if row is None:
            raise NotFoundError(
                f'There is no model "{name}". Choose from {", ".join(self.specs())} or, if it is '
                f"an algorithm, run {call('train', name)} first."
            )
        return ModelInfo(*row)

    def of_arms(self, job: Job = "ranking") -> dict[str, str]:
        """For each user in the running experiment, the name of their arm's model."""
        query = (
            select(arms.c.user_id, models.c.name)
            .join_from(arms, models, arms.c.model_key == models.c.model_key)
            .where(arms.c.predicts_ratings >= int(job == "rating"))
        )
        return dict(self._connection.execute(query).all())

    def listed(self) -> list[StoredModel]:
        rows = self._connection.exec_driver_sql(sql("queries/list_models"))
        return [
            StoredModel._make([name, bool(default), *rest, bool(stale), jobs])
            for name, default, *rest, stale, jobs in rows
        ]

    def specs(self) -> dict[str, str]:
        return {model.name: model.spec for model in self.listed()}

    def versions(self) -> set[Version]:
        """The `version` of every model."""
        return set(quick.run(self._connection, _VERSIONS))

    def revise(self) -> None:
        """Invalidate every copy of a model that is held in memory, after an item's id changed."""
        self._connection.execute(models.update().values(revision=models.c.revision + 1))

    def are_automatic(self) -> bool:
        return self._connection.scalar(select(state.c.chosen_key)) is None

    def rename(self, name: str, new_name: str) -> None:
        """Rename a model, dropping any other that has the new name."""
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
        """Replace the stored leaderboard of `tune`. The trials must come best first."""
        shared = {"split": split, "tuned_at": time.time()}
        self._connection.execute(tuning_trials.delete())
        rows = [{"rank": rank, **trial, **shared} for rank, trial in enumerate(trials, 1)]
        self._connection.execute(tuning_trials.insert(), rows)
