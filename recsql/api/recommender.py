"""The one class that programs, and the command line, use."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from recsql import readers
from recsql.api import lists, predictions
from recsql.api.arguments import (
    Id,
    Ids,
    as_filter,
    as_id,
    as_item,
    as_length,
    as_options,
    as_rating,
    as_sources,
)
from recsql.errors import RecsqlError
from recsql.progress import Progress, silent
from recsql.readers import ReadOptions, Source
from recsql.rows import (
    ImportSummary,
    ItemsSummary,
    Neighbor,
    Prediction,
    Rating,
    RebuildSummary,
    Recommendation,
    Status,
    StoredModel,
    Table,
    Term,
)
from recsql.store import catalogue, experiments, explain, inspect, models, scores
from recsql.store import ratings as stored_ratings
from recsql.store.database import Database

if TYPE_CHECKING:
    from recsql.ab_test import ExperimentReport
    from recsql.api.training import Tuned
    from recsql.evaluation import Evaluation, Gain, Liked

Fallback = Literal["popular"] | None
File = str | os.PathLike[str]


class Recommender:
    """A recommender in the SQLite file at `path`. One instance can serve many threads.

    Only `import_ratings`, `import_items` and `rate` create the file. A write waits up to `timeout`
    seconds for another program's. Whatever the caller can mend raises `RecsqlError`.

    Methods that need NumPy import it when called, so that a list or a rating starts quickly.
    """

    def __init__(
        self, path: File = "recsql.db", *, timeout: float = 30, progress: Progress = silent
    ) -> None:
        self._database = Database(Path(path), timeout)
        self._progress = progress
        self._lister = lists.Lister()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the whole database in its one file."""
        self._database.close()

    # Ratings in and out

    def import_ratings(
        self, *sources: Source, replace: bool = False, max_pairs: int | None = None, **options: Any
    ) -> ImportSummary:
        """Add ratings from files, data frames or rows, all or none. See `ReadOptions`."""
        from recsql.store import importing

        given = as_sources(sources), as_options(options)
        read = readers.read_ratings(*given, self._titles, self._progress)
        with self._database.writing(create=True) as connection:
            return importing.import_ratings(connection, read, replace, max_pairs, self._progress)

    def import_items(self, source: Source, **options: Any) -> ItemsSummary:
        """Add titles and tags."""
        read = readers.read_items(source, as_options(options))
        with self._database.writing(create=True) as connection:
            return catalogue.import_items(connection, read)

    def export(self) -> Iterator[Rating]:
        """Every rating, by user and item."""
        with self._database.reading() as connection:
            yield from stored_ratings.export(connection)

    def rate(self, user: Id, item: Id, rating: float) -> Rating:
        """Store one rating. An item that matches no id or title is a new one."""
        user_id, name, value = as_id(user, "a user"), as_id(item, "an item"), as_rating(rating)
        with self._database.writing(create=True) as connection:
            item_id = catalogue.item_to_rate(connection, name)
            return stored_ratings.rate(connection, user_id, item_id, value)

    def forget(self, user: Id, item: Id | None = None) -> int:
        """Remove one rating, or all that is stored about a user. Returns how many ratings went."""
        user_id = as_id(user, "a user")
        with self._database.writing() as connection:
            if item is None:
                return stored_ratings.forget_user(connection, user_id)
            stored_ratings.forget_rating(connection, user_id, as_item(connection, item).id)
            return 1

    # Lists and scores

    def recommend(
        self,
        user: Id | None = None,
        n: int = 10,
        *,
        ratings: Mapping[Any, float] | None = None,
        model: str | None = None,
        tags: str | Iterable[str] = (),
        exclude: Ids = (),
        only: Ids | None = None,
        fallback: Fallback = None,
    ) -> list[Recommendation]:
        """The best n unrated items for a user, or for a visitor with these `ratings` by item."""
        if (user is None) == (ratings is None):
            raise RecsqlError("Give either a user or a visitor's ratings.")
        with self._database.reading() as connection:
            asked = (
                model,
                as_length(n),
                as_filter(connection, tags, exclude, only),
                _fills(fallback),
            )
            if ratings is not None:
                return self._lister.for_visitor(connection, ratings, *asked)
            return self._lister.for_user(connection, as_id(user, "a user"), *asked)

    def recommend_all(
        self,
        n: int = 10,
        *,
        model: str | None = None,
        tags: str | Iterable[str] = (),
        exclude: Ids = (),
        only: Ids | None = None,
        fallback: Fallback = None,
    ) -> Iterator[Recommendation]:
        """Every user's list, computed in blocks as it is consumed."""
        from recsql.api.everyone import all_lists

        with self._database.reading() as connection:
            asked = (
                model,
                as_length(n),
                as_filter(connection, tags, exclude, only),
                _fills(fallback),
            )
            return all_lists(connection, *asked, self._progress)

    def rating_count(self, user: Id) -> int:
        """How many ratings a user has; 0 for one who is unknown."""
        with self._database.reading() as connection:
            return len(stored_ratings.rated_ids(connection, as_id(user, "a user")))

    def predict(self, user: Id, item: Id, *, model: str | None = None) -> Prediction:
        """The expected rating or, from a model that only ranks, its score."""
        pair = as_id(user, "a user"), as_id(item, "an item")
        with self._database.reading() as connection:
            return predictions.predict(connection, [pair], model)[0]

    def predict_pairs(self, pairs: Source, *, model: str | None = None) -> list[Prediction]:
        """`predict` for each user and item in a file, a data frame or rows, in order."""
        asked = readers.read_pairs(pairs, ReadOptions())
        with self._database.reading() as connection:
            return predictions.predict(connection, asked, model)

    def similar(self, item: Id, n: int = 10, *, model: str | None = None) -> list[Neighbor]:
        """An item's nearest neighbors, with how many users rated both."""
        with self._database.reading() as connection:
            request = scores.Request(connection, models.find(connection, model))
            return scores.similar(request, as_item(connection, item), as_length(n))

    def explain(self, user: Id, item: Id, *, model: str | None = None) -> list[Term]:
        """The terms whose contributions add up to the score; none if there is no score."""
        with self._database.reading() as connection:
            request = scores.request_for(connection, as_id(user, "a user"), model)
            return explain.explain(request, as_item(connection, item))

    # Models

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
        """Fit an algorithm and store it, or refit a stored model with its own settings."""
        from recsql.api import training

        settings = {**settings, **more_settings}
        name = training.train(self._database, algorithm, settings, name, seed, self._progress)
        return next(model for model in self.models() if model.name == name)

    def models(self) -> list[StoredModel]:
        with self._database.reading() as connection:
            return models.listed(connection)

    def use(self, name: str) -> None:
        """Make a stored model the default, for SQL clients too."""
        with self._database.writing() as connection:
            models.use(connection, name)

    def drop(self, name: str) -> None:
        """Remove a model. If it was the default, `distance` is again."""
        with self._database.writing() as connection:
            models.drop(connection, name)

    def evaluate(
        self,
        *specs: str,
        test: Source | None = None,
        folds: int | None = None,
        holdout: float | None = None,
        by_time: bool = False,
        k: int = 10,
        liked: Liked | None = None,
        gain: Gain = "binary",
        seed: int = 0,
        report: File | None = None,
    ) -> list[Evaluation]:
        """Measure algorithms or stored models' settings, beside `popular` and `bias`."""
        from recsql.api import training

        options: dict[str, Any] = {"folds": folds, "holdout": holdout, "k": k, "liked": liked}
        options |= {"gain": gain, "seed": seed, "progress": self._progress}
        return training.evaluate(self._database, specs, test, by_time, report, options)

    def tune(
        self,
        goal: Literal["ranking", "rating"] = "ranking",
        *,
        trials: int | None = None,
        k: int = 10,
        liked: Liked | None = None,
        seed: int = 0,
        use: bool = False,
        report: File | None = None,
    ) -> Tuned:
        """Search algorithms and settings, and store the best as `tuned`."""
        from recsql.api import training

        found = training.tune(self._database, goal, trials, k, liked, seed, report, self._progress)
        if use:
            self.use(found.name)
        return found

    # Experiments

    def start_experiment(self, a: str, b: str, *, users: int, seed: int | None = None) -> None:
        """Split exposed users evenly between two stored models, planning for `users` in all."""
        with self._database.writing() as connection:
            experiments.start(connection, a, b, users, seed)

    def log_exposure(self, user: Id) -> str:
        """Note that a user is about to see a list. Returns the model that serves them."""
        with self._database.writing() as connection:
            return experiments.log_exposure(connection, as_id(user, "a user"))

    def log_event(self, user: Id, item: Id | None = None) -> None:
        """Note that a user acted, on an item (by id) or not."""
        item_id = None if item is None else as_id(item, "an item")
        with self._database.writing() as connection:
            experiments.log_event(connection, as_id(user, "a user"), item_id)

    def experiment_report(self) -> ExperimentReport:
        """The results of the running experiment, or else of the last."""
        with self._database.reading() as connection:
            return experiments.report(connection)

    def stop_experiment(self) -> ExperimentReport:
        """Keep the results, and return everyone to the default model."""
        with self._database.writing() as connection:
            experiments.stop(connection)
            return experiments.report(connection)

    # The file

    def sql(self, query: str, *parameters: object) -> Table:
        """The result of one read-only statement, with a parameter for each `?`."""
        with self._database.reading() as connection:
            return inspect.query(connection, query, parameters)

    def status(self) -> Status:
        with self._database.reading() as connection:
            return inspect.status(connection, self._database.path)

    def check(self) -> list[str]:
        """How the stored similarities differ from `item_pairs`; empty if they do not."""
        from recsql.store import pairs

        with self._database.reading() as connection:
            return pairs.check(connection, self._progress)

    def rebuild(
        self,
        engine: Literal["sqlite", "duckdb", "spark"] | None = None,
        *,
        max_pairs: int | None = None,
        master: str | None = None,
        scratch: File | None = None,
    ) -> RebuildSummary:
        """Recompute the similarities from the ratings."""
        from recsql.store import pairs

        chosen = pairs.Engine(engine, master, None if scratch is None else Path(scratch))
        with self._database.writing() as connection:
            return pairs.rebuild(connection, chosen, max_pairs, self._progress)

    def _titles(self) -> dict[str, str]:
        if not self._database.exists():
            return {}
        with self._database.reading() as connection:
            return catalogue.titles(connection)


def _fills(fallback: Fallback) -> bool:
    if fallback not in (None, "popular"):
        raise RecsqlError(f"There is no fallback {fallback!r}. The only one is 'popular'.")
    return fallback is not None
