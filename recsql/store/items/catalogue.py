"""Reads titles and tags, and finds the item that an id or a title means."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from recsql.core.titles import Form, TitleIndex, form_of
from recsql.errors import InputError, NotFoundError
from recsql.messages.remedies import call
from recsql.store.base import keys, quick
from recsql.store.base.schema import hidden_items, item_keys, item_tags, items, state
from recsql.store.identity.merges import Merges

SAMPLED_IDS = 100

_ITEMS = select(item_keys.c.item_id, item_keys.c.item_key)
_ITEM = _ITEMS.where(item_keys.c.item_id == bindparam("id"))
_UNKNOWN = select(keys.GIVEN.c.value).where(keys.GIVEN.c.value.not_in(select(item_keys.c.item_id)))
_IDS = select(item_keys.c.item_id).where(item_keys.c.item_key.in_(select(keys.GIVEN.c.value)))
_VERSIONS = select(state.c.salt, state.c.catalogue_changes, state.c.hidden_changes)
_TITLES = select(items.c.item_id, items.c.title).where(func.typeof(items.c.title) == "text")
_TITLES_OF_SOME = _TITLES.where(items.c.item_id.in_(select(keys.GIVEN.c.value)))


class Item(NamedTuple):
    id: str
    key: int


class TitleCache:
    """The index of titles is kept between transactions, since a large one takes a second."""

    latest: tuple[object, TitleIndex] | None = None


@dataclass
class Catalogue:
    _connection: Connection
    _cache: TitleCache
    _generation: object  # changes when the file is opened again, as after it was replaced

    def hidden(self) -> list[str]:
        return [*self._connection.scalars(select(hidden_items))]

    def versions(self) -> tuple[object, object]:
        """Cache keys: one changes with the titles or tags, and one with the hidden items.

        The file's random salt tells it from another database that was restored over it.
        """
        salt, described, hidden = quick.run(self._connection, _VERSIONS).fetchone()
        file = self._generation, salt
        return (file, described), (file, hidden)

    def unknown(self, ids: Iterable[str]) -> list[str]:
        """Those of these ids that no item has."""
        return [id_ for (id_,) in quick.run(self._connection, _UNKNOWN, given=keys.as_json(ids))]

    def ids_of(self, item_keys: Iterable[int]) -> list[str]:
        return [id_ for (id_,) in quick.run(self._connection, _IDS, given=keys.as_json(item_keys))]

    def tags(self, ids: Sequence[str] | None = None) -> dict[str, set[str]]:
        """The tags of these items, or of all, in one letter case."""
        query, found = select(item_tags), defaultdict(set)
        if ids is not None:
            query = query.where(item_tags.c.item_id.in_(select(keys.GIVEN.c.value)))
        for item_id, tag in self._connection.execute(query, {"given": keys.as_json(ids or ())}):
            found[item_id].add(str(tag).casefold())
        return dict(found)

    def titles(self, ids: Sequence[str] | None = None) -> dict[str, str]:
        return titles_of(self._connection, ids)

    def tagged(self, tags: Iterable[str]) -> set[str]:
        """The ids of the items that have any of these tags, in any letter case."""
        spellings: dict[str, list[str]] = {}
        for tag in self._connection.scalars(select(item_tags.c.tag).distinct()):
            spellings.setdefault(str(tag).casefold(), []).append(tag)
        wanted = []
        for tag in tags:
            if tag.casefold() not in spellings:
                from difflib import get_close_matches

                near = " or ".join(get_close_matches(tag.casefold(), spellings))
                remedy = (
                    f"Did you mean {near}?" if near else f"Add tags with {call('import_items')}."
                )
                raise NotFoundError(f'No item has the tag "{tag}". {remedy}')
            wanted += spellings[tag.casefold()]
        query = select(item_tags.c.item_id).where(item_tags.c.tag.in_(wanted))
        return set(self._connection.scalars(query))

    def match(self, name: str) -> Item | None:
        """The item with this id or, failing that, this title."""
        if item := self._by_id(name):
            return item
        index = self._index()
        match index.find(name):
            case []:
                return None
            case [item_id]:
                return self._by_id(item_id)
            case several:
                choices = "; ".join(f"{id_} is {index.titles[id_]}" for id_ in several[:5])
                raise InputError(f'"{name}" could be several items. Give an id: {choices}.')

    def find(self, name: str) -> Item:
        if item := self.match(name):
            return item
        remedy = self._near_misses(name).strip() or "Check it."
        raise NotFoundError(f'No item has the id or title "{name}". {remedy}')

    def search(self, text: str, n: int) -> list[str]:
        """Item ids: exact matches of an id or title, then titles that contain the text, then items
        with that tag or whose id contains it.
        """
        id_, index = item_keys.c.item_id, self._index()
        tagged = select(item_tags.c.item_id).where(item_tags.c.tag.collate("NOCASE") == text)
        holds = id_.in_(tagged) | (func.instr(func.lower(id_), func.lower(text)) > 0)
        others = select(id_).where(holds).order_by(item_keys.c.rating_count.desc()).limit(n)
        exact = [item.id for item in [self._by_id(text)] if item] + index.find(text)
        found = [*exact, *index.containing(text), *self._connection.scalars(others)]
        return [*dict.fromkeys(found)][:n]

    def id_to_write(self, name: str) -> str:
        """The item id that a name in a write means: a known id, a title's id, or a new id.

        A name shaped like the file's other ids is never read as a title, and one shaped like a
        title never becomes a new id. An ambiguous name is an error.
        """
        if known := self._by_id(name):
            return known.id
        as_new = f"To add it as a new item, use {call('import_items')}."
        other_case = _ITEMS.where(item_keys.c.item_id.collate("NOCASE") == name)
        if similar_id := self._connection.scalar(other_case):
            raise NotFoundError(f'No item has the id "{name}". Did you mean {similar_id}? {as_new}')
        sample = self._connection.scalars(_ITEMS.order_by(item_keys.c.item_key).limit(SAMPLED_IDS))
        forms, form = Counter(map(form_of, sample)), form_of(name)
        usual = forms[form] >= forms.total() / 5
        if usual and form in (Form.NUMBER, Form.CODE):
            return name
        if item := self.match(name):
            if usual or form is Form.NUMBER:
                raise InputError(
                    f'"{name}" could be a new id or the title of item {item.id}. '
                    f"For that item, give its id. {as_new}"
                )
            return item.id
        if not usual and form in (Form.WORD, Form.WORDS):
            # A few ids with no titles say little about what the next may look like.
            named = self._index().titles or (forms.total() == SAMPLED_IDS and not forms[Form.WORD])
            near = self._near_misses(name)
            if near or (named and (form is Form.WORDS or name.istitle())):
                raise NotFoundError(f'No item has the id or title "{name}". {near}{as_new}')
        return name

    def _by_id(self, item_id: str) -> Item | None:
        row = quick.run(self._connection, _ITEM, id=item_id).fetchone()
        if row is None and (new_id := Merges(self._connection).item(item_id)) != item_id:
            return self._by_id(new_id)
        return None if row is None else Item(*row)

    def _index(self) -> TitleIndex:
        version, latest = self.versions()[0], self._cache.latest
        if latest is None or latest[0] != version:
            # The most rated first, so that they lead the suggestions.
            query = _TITLES.join(item_keys, item_keys.c.item_id == items.c.item_id)
            titles = self._connection.execute(query.order_by(item_keys.c.rating_count.desc()))
            latest = self._cache.latest = version, TitleIndex(dict(titles.all()))
        return latest[1]

    def _near_misses(self, name: str) -> str:
        near = [] if name.isdigit() else self._index().suggest(name)
        return "Did you mean " + " or ".join(f'"{title}"' for title in near) + "? " if near else ""


def titles_of(connection: Connection, ids: Sequence[str] | None = None) -> dict[str, str]:
    """The titles of these items, or of all."""
    if ids is None:
        return dict(quick.run(connection, _TITLES))
    return dict(quick.run(connection, _TITLES_OF_SOME, given=keys.as_json(ids)))
