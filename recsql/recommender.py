"""The one class that programs, and the command line, use."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace as replaced
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from recsql import editing, readers
from recsql.arguments import (
    Fallback,
    Id,
    Ids,
    Time,
    as_event_row,
    as_id,
    as_item,
    as_item_ids,
    as_item_row,
    as_length,
    as_options,
    as_rating_row,
    as_request,
    as_rows,
    as_sources,
    as_split,
    as_subject,
    as_time,
    as_user,
    as_weights,
    check_list_options,
)
from recsql.errors import DamagedError, InputError, NotFoundError
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import call, option
from recsql.pipeline import Options
from recsql.readers import ReadOptions, Source
from recsql.rows import (
    Event,
    ImportSummary,
    ItemsSummary,
    Job,
    ListJob,
    Moved,
    Neighbor,
    Prediction,
    Prospect,
    PublishSummary,
    Rating,
    RebuildSummary,
    Recommendation,
    Refreshed,
    Status,
    StoredModel,
    Table,
    Term,
)
from recsql.serving import neighbors, predictions
from recsql.serving.lists import one_list, one_list_sql
from recsql.serving.model_cache import ModelCache
from recsql.store import finish_totals, open_database

if TYPE_CHECKING:
    from recsql.core.ab_test import ExperimentReport
    from recsql.evaluation import Evaluation, Gain, Liked
    from recsql.training.tune import Tuned

File = str | os.PathLike[str]
Rows = Iterable[Mapping[str, Any]]


class Recommender:
    """A recommender in the SQLite file at `path`. One instance can serve many threads.

    Only what adds ratings, events, items or weights creates the file. A write waits up to
    `timeout` seconds for another program's. Whatever can be mended raises `RecsqlError`.

    `in_memory` loads each trained model for its first list, or never; by default, once that pays.

    Methods that need NumPy import it when called, so that a list or a rating starts quickly.
    """

    def __init__(
        self,
        path: File = "recsql.db",
        *,
        timeout: float = 30,
        progress: Progress = silent,
        in_memory: bool | None = None,
    ) -> None:
        self._database = open_database(Path(path), timeout)
        self._progress = progress
        self._cache = ModelCache(in_memory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the whole database in its one file."""
        self._database.close()

    def checkpoint(self) -> None:
        """Copy committed writes from the WAL into the file, so that no later one stops to do it."""
        self._database.checkpoint()

    def ping(self) -> None:
        """Raise unless the file can be read. Like any call, it notices a replaced file."""
        with self._database.reading():
            pass

    # Ratings in and out

    def import_ratings(
        self,
        *sources: Source,
        replace: bool = False,
        sync: str | None = None,
        force: bool = False,
        max_pairs: int | None = None,
        neighbors: int | None = None,
        weight: Mapping[str, float] = {},
        **options: Any,
    ) -> ImportSummary:
        """Add ratings or a log from files, data frames or rows, all or none. See `ReadOptions`.

        `sync` names a source that is whole in this import: what it brought before and lacks now
        is removed, unless that is over a tenth of it and `force` is not set.
        """
        from recsql.importing.options import ImportOptions
        from recsql.importing.run import run_import
        from recsql.training.pairs import settle_pairs

        source = None if sync is None else as_id(sync, "a source")
        asked = ImportOptions(replace, source, force, as_weights(weight), max_pairs, neighbors)
        read = readers.read(as_sources(sources), as_options(options), self._titles, self._progress)
        done = run_import(self._database, read, asked, self._progress)
        notes = done.notes + settle_pairs(self._database, self._progress)
        with self._database.reading() as store:
            model, automatic = store.models.find(None).name, store.models.are_automatic()
        return replaced(done, notes=notes, model=model, automatic=automatic)

    def import_items(self, source: Source, **options: Any) -> ItemsSummary:
        """Add titles and tags, and hide or show items by a column of what is available."""
        from recsql.importing.items import import_items

        return import_items(self._database, readers.read_items(source, as_options(options)))

    def hide(self, *items: Id, undo: bool = False) -> list[str]:
        """Keep items out of every list, or with `undo` let them in again. Returns their ids.

        An item may be hidden before it arrives.
        """
        with self._database.reading() as store:
            ids = sorted({store.catalogue.id_to_write(as_id(item, "an item")) for item in items})
            unknown = store.catalogue.unknown(ids)
        with self._database.writing() as store:
            store.catalogue_writer.set_available(dict.fromkeys(ids, bool(undo)))
        if not unknown:
            return ids
        what = "Passed over" if undo else "Hid in advance"
        warnings.warn(f"{what} {len(unknown):,} unknown: {', '.join(unknown[:5])}.", stacklevel=2)
        return [id_ for id_ in ids if not (undo and id_ in unknown)]

    def search(self, text: str, n: int = 10) -> list[str]:
        """The ids of the items with this in their title or id, or as a tag; the likeliest first."""
        with self._database.reading() as store:
            return store.catalogue.search(text.strip(), as_length(n))

    def export(self) -> Iterator[Rating]:
        """Every rating, by user and item."""
        with self._database.reading() as store:
            yield from store.ratings.export()

    def rate(self, user: Id, item: Id, rating: float) -> Rating:
        """Store one rating. An item that is neither a known id nor meant as a title is new."""
        rated = as_rating_row(user, item, rating)._replace(item_id=self._id_to_write(item))
        return next(iter(editing.write_ratings(self._database, [rated])), rated)

    def write_ratings(self, rows: Rows) -> int:
        """Store dicts with the columns of `ratings`, all or none. Returns how many were stored."""
        return len(editing.write_ratings(self._database, as_rows(rows, as_rating_row)))

    def write_events(self, rows: Rows) -> int:
        """The same for `events`."""
        given = as_rows(rows, as_event_row)
        return len(editing.write_events(self._database, given, self._progress))

    def write_items(self, rows: Rows) -> int:
        """The same for an `item_id` with any of a `title`, `tags` and `available`."""
        return editing.write_items(self._database, as_rows(rows, as_item_row))

    def forget(
        self,
        user: Id | None = None,
        item: Id | None = None,
        *,
        block: bool = False,
        undo: bool = False,
    ) -> int:
        """Erase a user, an item, or with both that user's rating and events of that item.

        Later imports leave out what was erased. Returns how many ratings were removed.

        Args:
            block: Also ignore whatever comes for this user or item from now on.
            undo: Erase nothing, and end an earlier erasure or block, so that an import can bring
                those rows back.
        """
        if user is None and item is None:
            raise InputError("There is nothing to forget. Give a user, an item or both.")
        user_id = None if user is None else as_id(user, "a user")
        item_id = None if item is None else self._id_to_write(item, as_typed=undo)
        if not undo:
            return editing.forget(self._database, user_id, item_id, block, self._progress)
        with self._database.writing() as store:
            store.eraser.undo(user_id, item_id)
        return 0

    def merge_users(self, old: Id, new: Id) -> Moved:
        """Make the history of `old` that of `new`, which `old` means from now on."""
        with self._database.writing(few=True) as store:
            ids = as_id(old, "a user"), as_id(new, "a user")
            return store.merger("user").merge(*ids, self._progress)

    def merge_items(self, old: Id, new: Id) -> Moved:
        """The same for two ids of one item. Trained models list the new id at once."""
        with self._database.writing() as store:
            ids = as_id(old, "an item"), as_id(new, "an item")
            return store.merger("item").merge(*ids, self._progress)

    def prune(self, before: Time) -> int:
        """Remove the events from before a time, and shrink the file. Returns how many went.

        Later imports leave such events out too.
        """
        return editing.prune(self._database, as_time(before), self._progress)

    # The log

    def log_event(
        self,
        user: Id | None,
        item: Id | None = None,
        *,
        kind: str | None = None,
        amount: float = 1,
        basket: Id | None = None,
        time: Time | None = None,
        id: Id | None = None,
    ) -> Event:
        """Note that a user, or with None a guest, acted. By default that was just now.

        An event with the same `id` as a stored one replaces it.
        """
        item_id = None if item is None else self._id_to_write(item, logging=True)
        event = as_event_row(user, item_id, time, kind, amount, basket, id)
        return next(iter(editing.write_events(self._database, [event], self._progress)), event)

    def export_events(self) -> Iterator[Event]:
        """Every event, in the order stored."""
        with self._database.reading() as store:
            yield from store.events.export()

    def weights(self) -> dict[str, float]:
        """What an event of each kind counts for."""
        with self._database.reading() as store:
            return store.kinds.weights()

    def set_weights(self, weights: Mapping[str, float] = {}, /, **more_weights: float) -> None:
        """Set what kinds count for, and total the log again. Stored stars are left alone."""
        given = as_weights({**weights, **more_weights})
        with self._database.writing(create=True) as store, store.totals.deferred():
            store.kinds.set_weights(given)
            store.totals.start()
            store.totals.update(self._progress)

    # Lists and scores

    def recommend(
        self,
        user: Id | None = None,
        n: int = 10,
        *,
        ratings: Mapping[Any, float] | None = None,
        cart: Ids | None = None,
        job: ListJob | None = None,
        model: str | None = None,
        tags: str | Iterable[str] = (),
        exclude: Ids = (),
        only: Ids | None = None,
        fallback: Fallback = None,
        offset: int = 0,
        max_per_tag: int | None = None,
        new: int = 0,
        why: bool = False,
    ) -> list[Recommendation]:
        """The best n items for a user, or for a visitor with these `ratings` by item.

        A `cart`, oldest first, counts as the latest part of either, or stands alone.
        """
        with self._database.reading() as store:
            in_cart = None if cart is None else as_item_ids(store, cart, "cart")
            subject = as_subject(store, user, ratings, in_cart, fallback)
            request = as_request(
                store,
                n,
                job=job,
                model=model,
                tags=tags,
                exclude=exclude,
                only=only,
                fallback=fallback,
                offset=offset,
                max_per_tag=max_per_tag,
                new=new,
                why=why,
            )
            return one_list(store, subject, in_cart, request, self._cache)

    def recommend_sql(
        self,
        user: Id | None = None,
        n: int = 10,
        *,
        ratings: Mapping[Any, float] | None = None,
        cart: Ids | None = None,
        job: ListJob | None = None,
        model: str | None = None,
        tags: str | Iterable[str] = (),
        exclude: Ids = (),
        only: Ids | None = None,
    ) -> str:
        """The SELECT that ranks the model's items for `recommend` with the same arguments.

        It has no parameters, so any SQLite client can run it on this file. It holds the file's
        internal keys: print it to read or profile it, and use the view `recommendations` to serve.
        """
        with self._database.reading() as store:
            in_cart = None if cart is None else as_item_ids(store, cart, "cart")
            subject = as_subject(store, user, ratings, in_cart, None)
            request = as_request(
                store, n, job=job, model=model, tags=tags, exclude=exclude, only=only
            )
            return one_list_sql(store, subject, in_cart, request)

    def recommend_all(
        self,
        n: int = 10,
        *,
        job: Literal["ranking", "again"] | None = None,
        model: str | None = None,
        tags: str | Iterable[str] = (),
        exclude: Ids = (),
        only: Ids | None = None,
        fallback: Fallback = None,
        offset: int = 0,
        max_per_tag: int | None = None,
        new: int = 0,
        why: bool = False,
    ) -> Iterator[Recommendation]:
        """Every user's list, computed in blocks as it is consumed."""
        from recsql.serving.all_purchases import all_purchases
        from recsql.serving.all_users import AllUsers

        if job in ("cart", "next"):
            raise InputError(
                f"{option('job', job)} is for one cart or visit. Ask for each in turn."
            )
        with self._database.reading() as store:
            request = as_request(
                store,
                n,
                job=job,
                model=model,
                tags=tags,
                exclude=exclude,
                only=only,
                fallback=fallback,
                offset=offset,
                max_per_tag=max_per_tag,
                new=new,
                why=why,
            )
            if job == "again":
                return all_purchases(store, request, self._progress)
            return AllUsers(store, request, self._cache).rows(self._progress)

    def publish(self, url: str, n: int = 10, *, model: str | None = None) -> PublishSummary:
        """Replace the lists, neighbors and trends in the database at a SQLAlchemy URL, at once."""
        from recsql.publishing import publish

        return publish(self._database, url, as_length(n), model, self._cache, self._progress)

    def audience(self, item: Id, n: int = 10, *, model: str | None = None) -> list[Prospect]:
        """The users who do not have an item and are most likely to want it."""
        from recsql.serving.audience import audience

        with self._database.reading() as store:
            return audience(store, store.models.find(model), as_item(store, item), as_length(n))

    def rating_count(self, user: Id) -> int:
        """How many ratings a user has; 0 for one who is unknown."""
        with self._database.reading() as store:
            return store.ratings.count(store.merges.user(as_id(user, "a user")))

    def predict(self, user: Id, item: Id, *, model: str | None = None) -> Prediction:
        """The expected rating or, from a named model that only ranks, its score."""
        with self._database.reading() as store:
            pair = str(as_user(store, user).user_id), as_item(store, item).id
            return predictions.predict(store, [pair], model)[0]

    def predict_pairs(self, pairs: Source, *, model: str | None = None) -> list[Prediction]:
        """`predict` for each row of a file, a data frame or rows. An unknown id has no score."""
        asked = readers.read_pairs(pairs, ReadOptions())
        with self._database.reading() as store:
            return predictions.predict(store, asked, model)

    def similar(self, item: Id, n: int = 10, *, model: str | None = None) -> list[Neighbor]:
        """An item's nearest neighbors, with how many users rated both."""
        with self._database.reading() as store:
            found = store.models.find(model, job="cart"), as_item(store, item)
            return neighbors.of_one_item(store, *found, Options(as_length(n)), self._cache)

    def explain(self, user: Id, item: Id, *, model: str | None = None) -> list[Term]:
        """The terms whose contributions add up to a list's score; none if there is no score."""
        with self._database.reading() as store:
            subject = as_user(store, user)
            found = store.models.find(model, subject.user_id)
            return store.scores.explain(found, subject, as_item(store, item))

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
        with self._database.reading() as store:
            return store.models.listed()

    def use(self, name: str, job: Job | None = None) -> None:
        """Make a stored model the default, for SQL clients too. "auto" leaves it to recsql."""
        with self._database.writing() as store:
            store.choices.use(name, job)

    def drop(self, name: str) -> None:
        """Remove a model. If it was the default, the choice is automatic again."""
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
        """Measure algorithms or stored models' settings, beside the baselines."""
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
        """Store the best model for a job, or for each that the data can judge. `use` serves it."""
        from recsql.training.tune import tune

        options = as_split(folds, holdout, by_time, cut, leave_last, repeats)
        options |= {"k": k, "liked": liked, "seed": seed, "progress": self._progress}
        return tune(self._database, goal, trials, time, use, report, options)

    # Experiments

    def start_experiment(
        self, a: str, b: str, *, users: int, seed: int | None = None, goal: str | None = None
    ) -> None:
        """Split exposed users evenly between two stored models, planning for `users` in all.

        With a `goal`, only events of that kind convert.
        """
        with self._database.writing() as store:
            store.experiments.start(a, b, users, seed, goal)

    def log_exposure(self, user: Id) -> str:
        """Note that a user is about to see a list. Returns the model that serves them."""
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

    # The file

    def sql(self, query: str, *parameters: object) -> Table:
        """The result of one read-only statement, with a parameter for each `?`."""
        with self.stream(query, *parameters) as (columns, rows):
            return Table(columns, [*rows])

    @contextmanager
    def stream(
        self, query: str, *parameters: object
    ) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
        """Like `sql`, for a `with` block: the columns, and rows fetched as they are read."""
        with self._database.reading() as store, store.inspection.query(query, parameters) as result:
            yield result

    def status(self) -> Status:
        with self._database.reading() as store:
            return store.inspection.status(self._database.path)

    def check(self) -> list[str]:
        """What is wrong with the file or its stored similarities, with the remedy; else nothing."""
        try:
            with self._database.reading() as store:
                if damage := store.inspection.damage():
                    return [f"The file is damaged ({damage}). Restore a backup."]
                fault = store.totals.check() or store.pairs.check(self._progress)
                fault = fault or store.trend.check()
        except DamagedError as error:
            return [str(error)]
        return [f"{fault} Run {call('rebuild')}."] if fault else []

    def rebuild(
        self,
        engine: Literal["sqlite", "duckdb", "spark"] | None = None,
        *,
        max_pairs: int | None = None,
        neighbors: int | None = None,
        master: str | None = None,
        scratch: File | None = None,
    ) -> RebuildSummary:
        """Recompute the similarities from the ratings."""
        from recsql.selfjoin.engine import Engine
        from recsql.training.pairs import settle_pairs

        chosen = Engine(engine, master, None if scratch is None else Path(scratch))
        with self._database.writing() as store:
            store.pairs.set_limit(max_pairs, neighbors)
            done = store.rebuild(chosen, self._progress)
        return replaced(done, notes=settle_pairs(self._database, self._progress))

    def _titles(self) -> dict[str, str]:
        if not self._database.is_made():
            return {}
        with self._database.reading() as store:
            return store.catalogue.titles()

    def _id_to_write(self, item: Id, logging: bool = False, as_typed: bool = False) -> str:
        """Looked up before the write, so that no search of titles holds the lock.

        A name that is in doubt is an error, unless it may be taken `as_typed`.
        """
        name = as_id(item, "an item")
        if not self._database.is_made():
            return name
        with self._database.reading() as store:
            try:
                return store.catalogue.id_to_write(name)
            except (InputError, NotFoundError):
                # An event beside stars makes no rating, whatever its item is.
                if as_typed or (logging and not store.events.are_totalled()):
                    return name
                raise
