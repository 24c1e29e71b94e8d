"""Turns what callers pass into the ids, ratings and requests that the layers below take."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from numbers import Integral
from os import PathLike
from typing import Any, Literal, SupportsInt

from recsql.core.times import in_seconds
from recsql.errors import InputError, NotFoundError
from recsql.readers import ReadOptions, Source, id_text
from recsql.remedies import option
from recsql.serving.request import Request
from recsql.store import Filter, Item, Store, Subject

Id = str | SupportsInt
"""A user's or an item's id; 7 means "7". An item may also be given by its title."""

Ids = Id | Iterable[Id]
Time = str | float | date
Fallback = Literal["popular", "trending"] | None

LARGEST_RATING = 1e100
LONGEST_LIST = 2**31 - 1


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
    if remedy:
        raise NotFoundError(f"User {user_id} has no ratings. {remedy}")
    return Subject(user_id)


def as_subject(
    store: Store, user: Id | None, ratings: Mapping[Any, float] | None, fallback: Fallback
) -> Subject:
    if user is not None and ratings is None:
        remedy = f"Check the id, or pass {option('fallback', 'popular')}."
        return as_user(store, user, None if fallback else remedy)
    if user is None and ratings is not None:
        given = dict(ratings).items()
        return Subject(
            ratings={as_item(store, name).key: as_rating(value) for name, value in given}
        )
    raise InputError("Give either a user or a visitor's ratings.")


def as_options(flags: Mapping[str, Any]) -> ReadOptions:
    """The repeatable flags may be given one value, and `missing` a number."""
    missing = tuple(map(str, _several(flags.get("missing"))))
    return ReadOptions(**{**flags, "missing": missing, "drop": tuple(_several(flags.get("drop")))})


def as_sources(sources: Iterable[Source]) -> list[Source]:
    """A list of paths, as from a glob, stands for its files."""
    found: list[Source] = []
    for source in sources:
        paths = isinstance(source, list) and source and isinstance(source[0], str | PathLike)
        found += _several(source) if paths else [source]
    if not found:
        raise InputError("There is nothing to import. Give a file, a data frame or rows.")
    return found


def as_request(
    store: Store,
    subject: Subject | None,
    n: int,
    model: str | None,
    tags: str | Iterable[str],
    exclude: Ids,
    only: Ids | None,
    fallback: Fallback,
) -> Request:
    if fallback not in (None, "popular", "trending"):
        raise InputError(f"There is no fallback {fallback!r}. Choose popular or trending.")
    allowed = None if only is None else _item_ids(store, only)
    if tags := _several(tags):
        tagged = store.catalogue.tagged(tags)
        allowed = tagged if allowed is None else allowed & tagged
    wanted = Filter(allowed, _item_ids(store, exclude) or ())
    return Request(subject, as_length(n), model, wanted, fallback)


def _item_ids(store: Store, names: Ids) -> set[str]:
    """Text that is no item's id or title may be several of them, between commas."""
    found = set()
    for name in _several(names):
        parts = [name]
        if isinstance(name, str) and "," in name and not store.catalogue.match(name):
            parts = [part.strip() for part in name.split(",") if part.strip()]
        found |= {as_item(store, part).id for part in parts}
    return found


def _several(values: Any) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]
