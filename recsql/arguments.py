"""Turns what callers pass into the ids, ratings and requests that the layers below take."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import UTC, date, datetime, time
from inspect import signature
from numbers import Integral
from os import PathLike
from typing import Any, Literal, SupportsInt, TypeVar, get_args

from recsql.core.limits import LARGEST_RATING
from recsql.core.times import in_seconds
from recsql.errors import InputError, NotFoundError
from recsql.messages.remedies import option
from recsql.pipeline import Options
from recsql.pipeline.batch import LONGEST_LIST
from recsql.readers import ReadOptions, Source, id_text
from recsql.rows import Event, ListJob, Rating
from recsql.serving.request import Request
from recsql.store import Item, ItemRow, Store, Subject

Id = str | SupportsInt
"""A user's or an item's id; 7 means "7". An item may also be given by its title."""

Ids = Id | Iterable[Id]
Time = str | float | date
Fallback = Literal["popular", "trending"] | None
File = str | PathLike[str]
Rows = Iterable[Mapping[str, Any]]
Row = TypeVar("Row")


def as_id(value: object, noun: str) -> str:
    text = id_text(value)
    if not text.strip() or "\0" in text:
        raise InputError(f"{value!r} cannot be the id of {noun}. Give text or a whole number.")
    return text


def as_rating(value: Any, noun: str = "a rating") -> float:
    try:
        if abs(rating := float(value)) <= LARGEST_RATING:
            return rating
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f'"{value}" cannot be {noun}. Give a finite number, such as 4 or 3.5.')


def as_weights(weights: Mapping[str, Any]) -> dict[str, float]:
    return {as_id(kind, "a kind"): as_rating(value, "a weight") for kind, value in weights.items()}


def as_time(value: Time) -> float:
    """Unix seconds. A time with no zone is UTC."""
    try:
        if isinstance(value, str) and (
            len(value) == 8 or not value.replace(".", "", 1).isdecimal()
        ):
            value = datetime.fromisoformat(value.strip())  # eight digits are a date too
        if isinstance(value, date):
            moment = value if isinstance(value, datetime) else datetime.combine(value, time())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return in_seconds(as_rating(value, "a time"))
    except ValueError:
        raise InputError(
            f'"{value}" cannot be a time. Give Unix seconds, or a date such as 2024-01-15 09:30.'
        ) from None


def as_rating_row(user_id: Id, item_id: Id, rating: float, rated_at: Time | None = None) -> Rating:
    ids = as_id(user_id, "a user"), as_id(item_id, "an item")
    return Rating(*ids, as_rating(rating), None if rated_at is None else as_time(rated_at))


def as_event_row(
    user_id: Id | None = None,
    item_id: Id | None = None,
    acted_at: Time | None = None,
    kind: str | None = None,
    amount: float | None = None,
    basket_id: Id | None = None,
    event_id: Id | None = None,
) -> Event:
    if user_id is None and item_id is None:
        raise InputError("An event has neither a user nor an item. Give at least one.")
    return Event(
        None if user_id is None else as_id(user_id, "a user"),
        None if item_id is None else as_id(item_id, "an item"),
        None if acted_at is None else as_time(acted_at),
        None if kind is None else as_id(kind, "a kind"),
        None if amount is None else as_rating(amount, "an amount"),
        None if basket_id is None else as_id(basket_id, "a basket"),
        None if event_id is None else as_id(event_id, "an event"),
    )


def as_item_row(
    item_id: Id,
    title: str | None = None,
    tags: str | Iterable[str] | None = None,
    available: bool | None = None,
) -> ItemRow:
    given = [str(tag).strip() for tag in _several(tags)]
    return ItemRow(as_id(item_id, "an item"), title, [*filter(None, given)], available)


def as_rows(rows: Iterable[Mapping[str, Any]], as_row: Callable[..., Row]) -> list[Row]:
    """Each row's keys are the arguments of `as_row`."""
    found = []
    for number, row in enumerate(rows, 1):
        try:
            found.append(as_row(**row))
        except InputError as error:
            raise InputError(f"Row {number:,}: {error} Nothing was changed.") from None
        except TypeError:
            keys = ", ".join(signature(as_row).parameters)
            raise InputError(f"Row {number:,} has the wrong keys. Give a dict of {keys}.") from None
    return found


def as_split(
    folds: int | None,
    holdout: float | None,
    by_time: bool,
    cut: Time | None,
    leave_last: bool,
    repeats: bool,
) -> dict[str, Any]:
    """What `evaluate` and `tune` are to hide, as the fields of a `Plan`."""
    at_random = {"folds": folds, "holdout": holdout}
    timed = {"by_time": by_time, "cut": cut if cut is None else as_time(cut)}
    return at_random | timed | {"leave_last": leave_last, "repeats": repeats}


def as_length(n: int) -> int:
    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"A list cannot hold {n!r} items. Ask for a whole number from 1.")
    return min(int(n), LONGEST_LIST)


def as_item(store: Store, name: Id) -> Item:
    return store.catalogue.find(as_id(name, "an item"))


def as_user(store: Store, user: Id, remedy: str | None = "Check the id.") -> Subject:
    """With no `remedy` to give, an unknown user is no error."""
    user_id = as_id(user, "a user")
    if key := store.ratings.user_key(user_id):
        return Subject(user_id, key)
    if (new_id := store.merges.user(user_id)) != user_id:
        return as_user(store, new_id, remedy)
    if remedy:
        raise NotFoundError(f"User {user_id} has no ratings. {remedy}")
    return Subject(user_id)


def as_subject(
    store: Store,
    user: Id | None,
    ratings: Mapping[Any, float] | None,
    cart: Sequence[str] | None,
    fallback: Fallback,
) -> Subject:
    if (user is None) == (ratings is None) and (user is not None or cart is None):
        raise InputError(
            "Give either a user or a visitor's ratings, or a cart with or without one."
        )
    if user is None:
        given = {as_item(store, name).key: as_rating(r) for name, r in dict(ratings or {}).items()}
        subject = Subject(ratings=[(key, rating, None) for key, rating in given.items()])
    else:
        remedy = f"Check the id, or pass {option('fallback', 'popular')}."
        subject = as_user(store, user, None if fallback or cart is not None else remedy)
    return subject if user is not None or ratings is not None else Subject()


def as_options(arguments: Mapping[str, Any]) -> ReadOptions:
    """Those of a method's arguments that say how to read a file.

    A repeatable one may be given one value, and `missing` a number.
    """
    flags = {
        each.name: arguments[each.name] for each in fields(ReadOptions) if each.name in arguments
    }
    several = {name: tuple(_several(flags.get(name))) for name in ("drop", "tags", "missing")}
    several["missing"] = tuple(map(str, several["missing"]))
    return ReadOptions(**{**flags, **several})


def as_sources(sources: Iterable[Source]) -> list[Source]:
    """A list of paths, as from a glob, stands for its files."""
    found: list[Source] = []
    for source in sources:
        paths = isinstance(source, list) and source and isinstance(source[0], str | PathLike)
        found += _several(source) if paths else [source]
    if not found:
        raise InputError("There is nothing to import. Give a file, a data frame or rows.")
    return found


def check_list_options(
    fallback: Fallback, max_per_tag: int | None, offset: int = 0, new: int = 0
) -> None:
    if fallback not in (None, "popular", "trending"):
        raise InputError(f"There is no fallback {fallback!r}. Choose popular or trending.")
    for name, value, least in (
        ("offset", offset, 0),
        ("new", new, 0),
        ("max_per_tag", max_per_tag, 1),
    ):
        if value is not None and not (
            isinstance(value, Integral) and least <= value <= LONGEST_LIST
        ):
            raise InputError(
                f"{option(name)} cannot be {value!r}. Give a whole number from {least}."
            )


def as_request(
    store: Store,
    n: int,
    *,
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
) -> Request:
    check_list_options(fallback, max_per_tag, offset, new)
    if job not in (None, *get_args(ListJob)):
        raise InputError(
            f"No list has the job {job!r}. Choose from {', '.join(get_args(ListJob))}."
        )
    allowed = None if only is None else set(as_item_ids(store, only, "only"))
    if tags := _several(tags):
        tagged = store.catalogue.tagged(tags)
        allowed = tagged if allowed is None else allowed & tagged
    excluded = set(as_item_ids(store, exclude, "exclude"))
    options = Options(as_length(n), int(offset), allowed, excluded or (), max_per_tag)
    return Request(options, model, fallback, min(int(new), options.n), why, job)


def as_item_ids(store: Store, names: Ids, name_of_option: str) -> list[str]:
    """In order. Text that is no item's id or title may be several of them, between commas.

    A retired id must not fail a whole request, so what is unknown is passed over, with a warning.
    """
    given = [as_id(name, "an item") for name in _several(names)]
    meant: dict[str, list[str]] = {}
    missed = []
    for name in store.catalogue.unknown(given) if given else ():
        found = {name: store.catalogue.match(name)}
        if not found[name]:
            parts = filter(str.strip, name.split(","))
            found = {part: store.catalogue.match(part.strip()) for part in parts}
        meant[name] = [item.id for item in found.values() if item]
        missed += [part for part, item in found.items() if not item]
    if missed:
        count = f"{len(missed):,} unknown item{'s' * (len(missed) > 1)}"
        warnings.warn(f"Passed over {count} in {option(name_of_option)}.", stacklevel=4)
    return [item_id for name in given for item_id in meant.get(name, [name])] if meant else given


def _several(values: Any) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]
