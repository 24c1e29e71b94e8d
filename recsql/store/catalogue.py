"""Titles and tags, and finding users and items by what people call them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection

from recsql.core.titles import find_title, suggest_titles
from recsql.errors import NotFoundError, RecsqlError
from recsql.resources import sql
from recsql.rows import ItemsSummary

if TYPE_CHECKING:
    from recsql.readers import ItemsRead


class Item(NamedTuple):
    id: str
    key: int | None  # None for an item that only the catalogue knows


def import_items(connection: Connection, read: ItemsRead) -> ItemsSummary:
    """A new title replaces the old; tags add to those that are there."""
    run = connection.exec_driver_sql
    if read.titles:
        run("INSERT OR REPLACE INTO items (item_id, title) VALUES (?, ?)", [*read.titles.items()])
    if read.tags:
        run("INSERT OR IGNORE INTO item_tags (item_id, tag) VALUES (?, ?)", read.tags)
    return ItemsSummary(len(read.titles), len(read.tags), read.notes)


def titles(connection: Connection, ids: Sequence[str] | None = None) -> dict[str, str]:
    """The titles of these items, or of all."""
    query = "SELECT item_id, title FROM items WHERE typeof(title) = 'text'"
    if ids is not None:
        query += " AND item_id IN (SELECT value FROM json_each(:ids))"
    listed = json.dumps(ids, ensure_ascii=False)
    return dict(connection.exec_driver_sql(query, {"ids": listed}).all())


def user_key(connection: Connection, user_id: str) -> int | None:
    query = "SELECT user_key FROM user_keys WHERE user_id = ?"
    return connection.exec_driver_sql(query, (user_id,)).scalar()


def find_user(connection: Connection, user_id: str, remedy: str = "Check the id.") -> int:
    key = user_key(connection, user_id)
    if key is None:
        raise NotFoundError(f"User {user_id} has no ratings. {remedy}")
    return key


def match_item(connection: Connection, name: str) -> Item | None:
    """The item with this id or, failing that, this title."""
    known, key = connection.exec_driver_sql(sql("queries/find_item"), {"item_id": name}).one()
    if known:
        return Item(name, key)
    by_id = titles(connection)
    match find_title(name, by_id):
        case []:
            return None
        case [item_id]:
            return match_item(connection, item_id)
        case several:
            choices = "; ".join(f"{item_id} is {by_id[item_id]}" for item_id in several[:5])
            raise RecsqlError(f'"{name}" could be several items. Give an id: {choices}.')


def find_item(connection: Connection, name: str) -> Item:
    item = match_item(connection, name)
    if item is None:
        remedy = _near_misses(connection, name) or "Check it."
        raise NotFoundError(f'No item has the id or title "{name}". {remedy}')
    return item


def item_to_rate(connection: Connection, name: str) -> str:
    """An item's id, which may be new. Words that nearly spell a title are taken for a slip."""
    if item := match_item(connection, name):
        return item.id
    worded = " " in name or not any(map(str.isdigit, name))
    if worded and (near := _near_misses(connection, name)):
        raise NotFoundError(
            f'No item has the id or title "{name}". {near} To add it as new, use import-items.'
        )
    return name


def _near_misses(connection: Connection, name: str) -> str:
    if name.isdigit():
        return ""
    by_popularity = connection.exec_driver_sql(sql("queries/popular_titles")).all()
    near = suggest_titles(name, dict(by_popularity))
    return "Did you mean " + " or ".join(f'"{title}"' for title in near) + "?" if near else ""


def tagged(connection: Connection, tags: Iterable[str]) -> set[str]:
    """The ids of the items that have any of these tags, in any letter case."""
    run = connection.exec_driver_sql
    spellings: dict[str, list[str]] = {}
    for tag in run("SELECT DISTINCT tag FROM item_tags").scalars():
        spellings.setdefault(str(tag).casefold(), []).append(tag)
    found: set[str] = set()
    for tag in tags:
        if tag.casefold() not in spellings:
            from difflib import get_close_matches

            near = get_close_matches(tag.casefold(), spellings)
            remedy = f"Did you mean {' or '.join(near)}?" if near else "Add tags with import-items."
            raise NotFoundError(f'No item has the tag "{tag}". {remedy}')
        for spelling in spellings[tag.casefold()]:
            found.update(run("SELECT item_id FROM item_tags WHERE tag = ?", (spelling,)).scalars())
    return found
