"""Changes to ratings, events and items."""

from __future__ import annotations

import warnings
from collections.abc import Mapping

from recsql import editing
from recsql.api.base import Base
from recsql.arguments import (
    Id,
    Rows,
    Time,
    as_event_row,
    as_id,
    as_item_row,
    as_rating_row,
    as_rows,
    as_time,
    as_weights,
)
from recsql.errors import InputError, NotFoundError
from recsql.rows import Event, Moved, Rating


class Writes(Base):
    def rate(self, user: Id, item: Id, rating: float) -> Rating:
        """Store one rating. An item that is neither a known id nor meant as a title is new.

        Args:
            user: The user's id.
            item: The item's id or title.
            rating: Any finite number.
        """
        rated = as_rating_row(user, item, rating)._replace(item_id=self._id_to_write(item))
        return next(iter(editing.write_ratings(self._database, [rated])), rated)

    def write_ratings(self, rows: Rows) -> int:
        """Store dicts with the columns of `ratings`, all or none. Returns how many were stored.

        Args:
            rows: Each has `user_id`, `item_id`, `rating` and perhaps `rated_at`.
        """
        return len(editing.write_ratings(self._database, as_rows(rows, as_rating_row)))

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

        Args:
            user: The user's id, or None for a guest.
            item: The item's id or title.
            kind: What happened, such as "view" or "purchase".
            amount: The quantity. A negative one is a return.
            basket: The order or session that it belongs to.
            time: A date, a datetime, ISO 8601 text or Unix seconds.
            id: The event's own id.
        """
        item_id = None if item is None else self._id_to_write(item, logging=True)
        event = as_event_row(user, item_id, time, kind, amount, basket, id)
        return next(iter(editing.write_events(self._database, [event], self._progress)), event)

    def write_events(self, rows: Rows) -> int:
        """The same for `events`.

        Args:
            rows: Each has a `user_id`, an `item_id` or both, and any other fields of `Event`.
        """
        given = as_rows(rows, as_event_row)
        return len(editing.write_events(self._database, given, self._progress))

    def write_items(self, rows: Rows) -> int:
        """The same for an `item_id` with any of a `title`, `tags` and `available`.

        Args:
            rows: What a row leaves out stays as it is.
        """
        return editing.write_items(self._database, as_rows(rows, as_item_row))

    def hide(self, *items: Id, undo: bool = False) -> list[str]:
        """Keep items out of every list, or with `undo` let them in again. Returns their ids.

        An item may be hidden before it arrives.

        Args:
            items: Ids or titles.
            undo: Let them into lists again.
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

    def weights(self) -> dict[str, float]:
        """What an event of each kind counts for."""
        with self._database.reading() as store:
            return store.kinds.weights()

    def set_weights(self, weights: Mapping[str, float] = {}, /, **more_weights: float) -> None:
        """Set what kinds count for, and total the log again. Stored stars are left alone.

        Args:
            weights: By kind.
            more_weights: The same, as keywords.
        """
        given = as_weights({**weights, **more_weights})
        with self._database.writing(create=True) as store, store.totals.deferred():
            store.kinds.set_weights(given)
            store.totals.start()
            store.totals.update(self._progress)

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
            user: The user's id.
            item: The item's id or title.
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
        """Make the history of `old` that of `new`, which `old` means from now on.

        Args:
            old: The id that goes.
            new: The id that stays.
        """
        with self._database.writing(few=True) as store:
            ids = as_id(old, "a user"), as_id(new, "a user")
            return store.merger("user").merge(*ids, self._progress)

    def merge_items(self, old: Id, new: Id) -> Moved:
        """The same for two ids of one item. Trained models list the new id at once.

        Args:
            old: The id that goes.
            new: The id that stays.
        """
        with self._database.writing() as store:
            ids = as_id(old, "an item"), as_id(new, "an item")
            return store.merger("item").merge(*ids, self._progress)

    def prune(self, before: Time) -> int:
        """Remove the events from before a time, and shrink the file. Returns how many went.

        Later imports leave such events out too.

        Args:
            before: A date, a datetime, ISO 8601 text or Unix seconds.
        """
        return editing.prune(self._database, as_time(before), self._progress)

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
