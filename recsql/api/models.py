"""Training, judging and choosing models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from recsql.api.base import Base
from recsql.arguments import Fallback, File, Time, as_split, check_list_options
from recsql.readers import Source
from recsql.rows import Job, Refreshed, StoredModel
from recsql.store import finish_totals

if TYPE_CHECKING:
    from recsql.evaluation import Evaluation, Gain, Liked
    from recsql.training.tune import Tuned


class Models(Base):
    def train(
        self,
        algorithm: str,
        settings: Mapping[str, object] = {},
        /,
        *,
        name: str | None = None,
        seed: int | None = None,
        **more_settings: object,
    ) -> StoredModel:
        """Fit an algorithm and store it, or refit a stored model with its own settings.

        Args:
            algorithm: An algorithm, perhaps with settings as in "ease:k=100", or a stored model.
            settings: By name.
            name: What to store it as; by default, the algorithm's name.
            seed: Makes the random choices repeatable.
            more_settings: Settings as keywords.
        """
        from recsql.training.train import train

        settings = {**settings, **more_settings}
        name = train(self._database, algorithm, settings, name, seed, self._progress)
        return next(model for model in self.models() if model.name == name)

    def refresh(self) -> list[Refreshed]:
        """Train each stale model again, but for the arms of a running experiment."""
        from recsql.training.refresh import refresh

        finish_totals(self._database, self._progress)
        return refresh(self._database, self._progress)

    def models(self) -> list[StoredModel]:
        """The built-in and the trained models, with the jobs that each does."""
        with self._database.reading() as store:
            return store.models.listed()

    def use(self, name: str, job: Job | None = None) -> None:
        """Make a stored model the default, for SQL clients too.

        Args:
            name: The stored model's name. "auto" leaves the choice to recsql.
            job: Only for this job. By default the model ranks and, if it can, predicts ratings.
        """
        with self._database.writing() as store:
            store.choices.use(name, job)

    def drop(self, name: str) -> None:
        """Remove a model. If it was the default, the choice is automatic again.

        Args:
            name: The stored model's name.
        """
        with self._database.writing() as store:
            store.models.drop(name)
            self._cache.release_dropped(store)

    def evaluate(
        self,
        *specs: str,
        job: Job = "ranking",
        test: Source | None = None,
        folds: int | None = None,
        holdout: float | None = None,
        by_time: bool = False,
        cut: Time | None = None,
        leave_last: bool = False,
        repeats: bool = False,
        k: int = 10,
        liked: Liked | None = None,
        gain: Gain = "binary",
        fallback: Fallback = None,
        max_per_tag: int | None = None,
        seed: int = 0,
        report: File | None = None,
    ) -> list[Evaluation]:
        """Measure algorithms or stored models' settings, beside the baselines.

        Args:
            specs: Algorithms with any settings, or stored models. By default, all the stored ones.
            job: The job to judge them on.
            test: Train on the whole database, and test on this.
            folds: Cross-validate on this many random parts.
            holdout: Hide this share of each user's ratings, or with `by_time` of all history.
            by_time: Hide the latest fifth of history.
            cut: Hide everything from this time on.
            leave_last: Hide what each user did last.
            repeats: An item that a user had before can be a hit.
            k: The length of the lists that are measured.
            liked: The least rating that is relevant, or "any".
            gain: What a relevant item is worth in DCG.
            fallback: Judge the lists as `recommend` fills them with this.
            max_per_tag: Judge the lists as `recommend` varies them with this.
            seed: Makes the random choices repeatable.
            report: An HTML file to write, with plots.
        """
        from recsql.evaluation.shown import Shown
        from recsql.training.evaluate import evaluate

        check_list_options(fallback, max_per_tag)
        options = as_split(folds, holdout, by_time, cut, leave_last, repeats)
        options |= {"k": k, "liked": liked, "gain": gain, "seed": seed, "progress": self._progress}
        return evaluate(
            self._database,
            specs,
            test,
            report,
            options | {"job": job, "shown": Shown(max_per_tag, fallback)},
        )

    def tune(
        self,
        goal: Job | None = None,
        *,
        trials: int | None = None,
        time: float | None = None,
        folds: int | None = None,
        holdout: float | None = None,
        by_time: bool = False,
        cut: Time | None = None,
        leave_last: bool = False,
        repeats: bool = False,
        k: int = 10,
        liked: Liked | None = None,
        seed: int = 0,
        use: bool = False,
        report: File | None = None,
    ) -> Tuned:
        """Store the best model for a job, or for each that the data can judge.

        Args:
            goal: The one job to tune.
            trials: How many settings to try for each job.
            time: Stop searching after so many seconds, and keep the best so far.
            folds: Cross-validate on this many random parts.
            holdout: Hide this share of each user's ratings, or with `by_time` of all history.
            by_time: Hide the latest fifth of history.
            cut: Hide everything from this time on.
            leave_last: Hide what each user did last.
            repeats: An item that a user had before can be a hit.
            k: The length of the lists that are measured.
            liked: The least rating that is relevant, or "any".
            seed: Makes the random choices repeatable.
            use: Serve each winner for its job.
            report: An HTML file to write, with plots.
        """
        from recsql.training.tune import tune

        options = as_split(folds, holdout, by_time, cut, leave_last, repeats)
        options |= {"k": k, "liked": liked, "seed": seed, "progress": self._progress}
        return tune(self._database, goal, trials, time, use, report, options)
