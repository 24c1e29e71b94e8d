"""Which model does which job."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import Connection, select

from recsql.errors import InputError
from recsql.rows import Job
from recsql.store.base import quick
from recsql.store.base.schema import job_models, models, state
from recsql.store.models.model_table import AUTOMATIC, Models

_CHOSEN = select(job_models.c.job, models.c.name).where(
    job_models.c.model_key == models.c.model_key
)


@dataclass
class Choices:
    _connection: Connection

    def chosen(self) -> dict[str, str]:
        """The names of the models that were chosen for `cart`, `next` and `again`, by job."""
        return dict(quick.run(self._connection, _CHOSEN).fetchall())

    def use(self, name: str, job: Job | None = None) -> None:
        """Choose a model for one job. With no job it ranks and, if it can, predicts ratings.

        The name "auto" undoes the choice for the job or, with no job, every choice.
        """
        if job not in (None, *get_args(Job)):
            raise InputError(f"There is no job {job!r}. Choose from {', '.join(get_args(Job))}.")
        run = self._connection.execute
        model = None if name == AUTOMATIC else Models(self._connection).find(name)
        key = None if model is None else model.key
        if model and job == "rating" and not model.predicts_ratings:
            raise InputError(f"{name} only ranks. For ratings, choose a model such as item-knn.")
        if model and job in ("cart", "next") and not model.serves_visitors:
            raise InputError(
                f"{name} knows only the users it was trained on. "
                f"For {job}, choose a model that relates items, such as ease."
            )
        if model is None and job is None:
            run(job_models.delete())
        if job in (None, "ranking"):
            run(state.update().values(chosen_key=key))
        if job in (None, "rating") and (model is None or model.predicts_ratings):
            run(state.update().values(predictor_key=key))
        if job in ("cart", "next", "again"):
            run(job_models.delete().filter_by(job=job))
            if model is not None:
                run(job_models.insert().values(job=job, model_key=key))
