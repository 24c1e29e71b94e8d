"""Turns what callers pass into the ids, ratings and filters that the store takes."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any, SupportsInt

from sqlalchemy import Connection

from recsql.errors import RecsqlError
from recsql.readers import ReadOptions, Source, id_text
from recsql.store import catalogue
from recsql.store.scores import Filter

Id = str | SupportsInt
"""A user's or an item's id; 7 means "7". An item may also be given by its title."""

Ids = Id | Iterable[Id]

LARGEST_RATING = 1e100
LONGEST_LIST = 2**31 - 1


def as_id(value: object, noun: str) -> str:
    text = id_text(value)
    if not text.strip() or "\0" in text:
        raise RecsqlError(f"{value!r} cannot be the id of {noun}. Give text or a whole number.")
    return text


def as_rating(value: Any) -> float:
    try:
        if abs(rating := float(value)) <= LARGEST_RATING:
            return rating
    except (TypeError, ValueError, OverflowError):
        pass
    raise RecsqlError(f'"{value}" cannot be a rating. Give a finite number, such as 4 or 3.5.')


def as_length(n: int) -> int:
    if not isinstance(n, Integral) or n < 1:
        raise RecsqlError(f"A list cannot hold {n!r} items. Ask for a whole number from 1.")
    return min(int(n), LONGEST_LIST)


def as_item(connection: Connection, name: Id) -> catalogue.Item:
    return catalogue.find_item(connection, as_id(name, "an item"))


def as_visitor(connection: Connection, ratings: Mapping[Any, float]) -> dict[catalogue.Item, float]:
    return {as_item(connection, name): as_rating(rating) for name, rating in dict(ratings).items()}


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
        raise RecsqlError("There is nothing to import. Give a file, a data frame or rows.")
    return found


def as_filter(
    connection: Connection, tags: str | Iterable[str], exclude: Ids, only: Ids | None
) -> Filter:
    allowed = None if only is None else _item_ids(connection, only)
    if tags := _several(tags):
        tagged = catalogue.tagged(connection, tags)
        allowed = tagged if allowed is None else allowed & tagged
    return Filter(allowed, _item_ids(connection, exclude))


def _item_ids(connection: Connection, names: Ids) -> set[str]:
    """Text that is no item's id or title may be several of them, between commas."""
    found = set()
    for name in _several(names):
        parts = [name]
        if isinstance(name, str) and "," in name and not catalogue.match_item(connection, name):
            parts = [part.strip() for part in name.split(",") if part.strip()]
        found |= {as_item(connection, part).id for part in parts}
    return found


def _several(values: Any) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]
