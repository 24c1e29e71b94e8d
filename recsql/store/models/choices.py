"""Which model does which job."""

from dataclasses import dataclass

from sqlalchemy import Connection

from recsql.rows import Job
from recsql.store.base.schema import job_models, state
from recsql.store.models.model_table import AUTOMATIC, Models


@dataclass
class Choices:
    _connection: Connection

    def use(self, name: str, job: Job | None = None) -> None:
        """Choose a model for one job. With no job it ranks and, if it can, predicts ratings."""
        run = self._connection.execute
        model = None if name == AUTOMATIC else Models(self._connection).find(name)
        key = None if model is None else model.key
        if job in (None, "ranking"):
            run(state.update().values(chosen_key=key))
        if job in (None, "rating") and (model is None or model.predicts_ratings):
            run(state.update().values(predictor_key=key))
        if job in ("cart", "next", "again"):
            run(job_models.delete().filter_by(job=job))
            if model is not None:
                run(job_models.insert().values(job=job, model_key=key))
