"""Lists, neighbors and scores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from recsql import readers
from recsql.api.base import Base
from recsql.arguments import (
    Fallback,
    Id,
    Ids,
    as_item,
    as_item_ids,
    as_length,
    as_request,
    as_subject,
    as_user,
)
from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.pipeline import Options
from recsql.readers import ReadOptions, Source
from recsql.rows import (
    ListJob,
    Neighbor,
    Prediction,
    Prospect,
    PublishSummary,
    Recommendation,
    Term,
)
from recsql.serving import neighbors, predictions
from recsql.serving.lists import one_list, one_list_sql


class Lists(Base):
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
        """The best n items for a user, a visitor or a cart.

        Args:
            user: The user's id.
            n: How many to list.
            ratings: A visitor's ratings by item, in place of a user.
            cart: The items of a cart or a visit, oldest first, with or without a user.
            job: What the list is for. By default it is "cart" if there is one, else "ranking".
            model: A stored model, in place of the one that serves.
            tags: Only items with any of these tags.
            exclude: Never these items.
            only: Only these items.
            fallback: What fills a short list, and the list of an unknown user.
            offset: How many to skip, for paging.
            max_per_tag: At most so many items with any one tag.
            new: How many of the n places are for new items.
            why: Fill in `reason` and `because` for each item.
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

        Args:
            user: The user's id.
            n: How many to list.
            ratings: A visitor's ratings by item, in place of a user.
            cart: The items of a cart or a visit, oldest first, with or without a user.
            job: What the list is for. By default it is "cart" if there is one, else "ranking".
            model: A stored model, in place of the one that serves.
            tags: Only items with any of these tags.
            exclude: Never these items.
            only: Only these items.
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
        """Every user's list, computed in blocks as it is consumed.

        Args:
            n: How many to list.
            job: "again" lists only what each user has bought.
            model: A stored model, in place of the one that serves.
            tags: Only items with any of these tags.
            exclude: Never these items.
            only: Only these items.
            fallback: What fills a short list, and the list of an unknown user.
            offset: How many to skip, for paging.
            max_per_tag: At most so many items with any one tag.
            new: How many of the n places are for new items.
            why: Fill in `reason` and `because` for each item.
        """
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
        """Replace the lists, neighbors and trends in the database at a SQLAlchemy URL, at once.

        Args:
            url: The database to write to.
            n: The length of each list.
            model: A stored model, in place of the one that serves.
        """
        from recsql.publishing import publish

        return publish(self._database, url, as_length(n), model, self._cache, self._progress)

    def similar(self, item: Id, n: int = 10, *, model: str | None = None) -> list[Neighbor]:
        """An item's nearest neighbors, with how many users, or for `together` baskets, have both.

        Args:
            item: The item's id or title.
            n: How many to list.
            model: A stored model, in place of the one that serves.
        """
        with self._database.reading() as store:
            found = store.models.find(model, job="cart"), as_item(store, item)
            return neighbors.of_one_item(store, *found, Options(as_length(n)), self._cache)

    def audience(self, item: Id, n: int = 10, *, model: str | None = None) -> list[Prospect]:
        """The users who do not have an item and are most likely to want it.

        Args:
            item: The item's id or title.
            n: How many to list.
            model: A stored model, in place of the one that serves.
        """
        from recsql.serving.audience import audience

        with self._database.reading() as store:
            return audience(store, store.models.find(model), as_item(store, item), as_length(n))

    def predict(self, user: Id, item: Id, *, model: str | None = None) -> Prediction:
        """The expected rating or, from a named model that only ranks, its score.

        Args:
            user: The user's id.
            item: The item's id or title.
            model: A stored model, in place of the one that serves.
        """
        with self._database.reading() as store:
            pair = str(as_user(store, user).user_id), as_item(store, item).id
            return predictions.predict(store, [pair], model)[0]

    def predict_pairs(self, pairs: Source, *, model: str | None = None) -> list[Prediction]:
        """`predict` for each row of a file, a data frame or rows. An unknown id has no score.

        Args:
            pairs: Users and items, in any form that `import_ratings` reads.
            model: A stored model, in place of the one that serves.
        """
        asked = readers.read_pairs(pairs, ReadOptions())
        with self._database.reading() as store:
            return predictions.predict(store, asked, model)

    def explain(self, user: Id, item: Id, *, model: str | None = None) -> list[Term]:
        """The terms whose contributions add up to a list's score; none if there is no score.

        Args:
            user: The user's id.
            item: The item's id or title.
            model: A stored model, in place of the one that serves.
        """
        with self._database.reading() as store:
            subject = as_user(store, user)
            found = store.models.find(model, subject.user_id)
            return store.scores.explain(found, subject, as_item(store, item))
