"""Writes titles, tags, and which items are hidden."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, Insert, bindparam, select
from sqlalchemy.dialects.sqlite import insert

from recsql.store.base import definitions, keys, quick
from recsql.store.base.schema import hidden_items, item_keys, item_tags, items, tag_origins

TRIGGERED_ROWS = 1000  # for fewer, suspending them is not worth the change of schema

_NEW_TITLE = insert(items).excluded.title
_SET_TITLE = insert(items).on_conflict_do_update(
    items.primary_key, set_={"title": _NEW_TITLE}, where=items.c.title.is_not(_NEW_TITLE)
)
_ADD_TAG = insert(item_tags).on_conflict_do_nothing()
_TRIGGERS = ("title_after_insert", "title_after_update", "tag_after_insert")


class ItemRow(NamedTuple):
    """What is to be stored of an item. None leaves that part as it is."""

    item_id: str
    title: str | None
    tags: list[str]
    available: bool | None


@dataclass
class CatalogueWriter:
    _connection: Connection

    def add(self, titles: Mapping[str, str], tags: Sequence[tuple[str, str]]) -> None:
        """A new title replaces the old; tags add to those that are there."""
        keys.assign(self._connection, item_keys, sorted({*titles, *(id_ for id_, _ in tags)}))
        _write(self._connection, _SET_TITLE, titles.items())
        _write(self._connection, _ADD_TAG, tags)

    def add_missing_titles(self, titles: Mapping[str, str]) -> int:
        """For items that have keys. Returns how many titles were written."""
        return _write(self._connection, insert(items).on_conflict_do_nothing(), titles.items())

    def replace_imported_tags(
        self, item_ids: Sequence[str], headings: Sequence[str], given: set[tuple[str, ...]]
    ) -> None:
        """Replace the tags that these columns gave these items before. All other tags stay.

        `given` holds rows of an item's id, a heading and a tag.
        """
        run, origins = self._connection.execute, tag_origins.c
        query = select(tag_origins).where(origins.item_id.in_(select(keys.GIVEN.c.value)))
        stored = set(map(tuple, run(query, {"given": keys.as_json(item_ids)})))
        kept = given | {row for row in stored if row[1] not in headings}
        tags_before, tags_now = ({(id_, tag) for id_, _, tag in rows} for rows in (stored, kept))
        for table, rows in (tag_origins, stored - kept), (item_tags, tags_before - tags_now):
            if rows:
                one = table.delete().where(
                    *(column == bindparam(column.name) for column in table.c)
                )
                run(one, [dict(zip(table.c.keys(), row, strict=True)) for row in rows])
        quick.driver(self._connection).executemany(
            "INSERT INTO tag_origins VALUES (?, ?, ?)", sorted(given - stored)
        )
        self.add({}, sorted({(id_, tag) for id_, _, tag in given}))

    def write(self, rows: Sequence[ItemRow]) -> None:
        keys.assign(self._connection, item_keys, dict.fromkeys(row.item_id for row in rows))
        titles = {row.item_id: row.title for row in rows if row.title is not None}
        self.add(titles, [(row.item_id, tag) for row in rows for tag in row.tags])
        self.set_available(
            {row.item_id: row.available for row in rows if row.available is not None}
        )

    def set_available(self, available: Mapping[str, bool]) -> None:
        """Hide some items and show others. An item may be hidden before it is known."""
        run, listed = self._connection.execute, select(keys.GIVEN.c.value)
        hidden, shown = ([id_ for id_ in available if available[id_] is to] for to in (False, True))
        keys.assign(self._connection, item_keys, hidden)
        adding = hidden_items.insert().prefix_with("OR IGNORE").from_select(["item_id"], listed)
        run(adding, {"given": keys.as_json(hidden)})
        run(
            hidden_items.delete().where(hidden_items.c.item_id.in_(listed)),
            {"given": keys.as_json(shown)},
        )


def _write(connection: Connection, statement: Insert, rows: Collection[tuple[str, str]]) -> int:
    """Returns how many rows changed. For many rows, the triggers are suspended."""
    if not rows:
        return 0
    names = statement.table.c.keys()
    many = _TRIGGERS if len(rows) > TRIGGERED_ROWS else ()
    with definitions.suspended(connection, *many):
        given = [dict(zip(names, row, strict=True)) for row in rows]
        written = connection.execute(statement, given).rowcount
    if written:
        definitions.call(connection, "bump_catalogue_version")
    return written
