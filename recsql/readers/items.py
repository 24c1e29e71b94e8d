"""Reading a catalogue: titles and tags."""

import re
from dataclasses import dataclass

import numpy as np

from recsql.readers import names
from recsql.readers.formats.sources import open_table
from recsql.readers.layout.catalogue import choose_columns
from recsql.readers.layout.header import read_header
from recsql.readers.messages import counted, listed
from recsql.readers.options import ReadOptions, Source
from recsql.readers.scan import Scan
from recsql.readers.table import Column, Table
from recsql.readers.values.ids import Texts

_NO_TAGS = {"", "(no genres listed)", "\\N"}
_MOST_RETITLED = 0.05  # the share of items that a list of titles may name twice


@dataclass(frozen=True)
class ItemsRead:
    titles: dict[str, str]  # by item id; of two titles, the later
    tags: list[tuple[str, str]]  # distinct (item id, tag)
    notes: list[str]


def read_items(source: Source, options: ReadOptions) -> ItemsRead:
    """The titles and tags in a source."""
    with open_table(source, options, "items") as table:
        read_header(table, options)
        if not table.columns:
            raise table.error("there are no items in it", "Check that it is the right file")
        item, title, tag_columns = choose_columns(table, options)
        texts = _read_texts(table, item, [title, *tag_columns] if title else tag_columns, options)

    pairs = zip(texts[item], texts[title] if title else [], strict=False)
    named = [(item_id, name) for item_id, name in pairs if name]
    titles = dict(named)
    is_guess = title and not (names.is_known(title.name) or tag_columns)
    if title and is_guess and len(set(named)) > len(titles) * (1 + _MOST_RETITLED):
        tag_columns = [title]  # an item has one title, but many tags
        title, titles = None, {}
    tags = dict.fromkeys(
        (item_id, tag)
        for row, item_id in enumerate(texts[item])
        for column in tag_columns
        for tag in _tags(texts[column][row], column)
    )
    if not titles and not tags:
        raise table.error("there are no titles or tags in it", "Check that it is the right file")
    used = {"item": item, "title": title, "tags": listed(tag_columns)}
    origins = ", ".join(f"{role} from {origin}" for role, origin in used.items() if origin)
    table.note(f"read {counted(len(texts[item]), 'row')}; {origins}.", first=True)
    return ItemsRead(titles, list(tags), table.notes)


def _read_texts(
    table: Table, item: Column, others: list[Column], options: ReadOptions
) -> dict[Column, list[str]]:
    readers = {item: Texts(table, item, "item id")}
    readers |= {column: Texts(table, column, "text", optional=True) for column in others}
    blocks = list(Scan(table, options.skip_bad_rows).read(readers, [item, others[0]]))
    found = {}
    for column, reader in readers.items():
        codes = np.concatenate([[], *(values[column] for _, values in blocks)])
        texts, positions = reader.finish(codes.astype(np.int32))
        found[column] = [texts[p] if column is item else texts[p].strip() for p in positions]
    return found


def _tags(text: str, column: Column) -> list[str]:
    # A column called "tag" holds one, commas and all; "tags" or "genres" holds a list.
    is_list = "|" not in text and names.plain(column.name) != "tag"
    parts = re.split("[,;]" if is_list else r"\|", text)
    if text.startswith("[") and text.endswith("]"):
        parts = [part.strip("[]'\" ") for part in parts]
    return [part.strip() for part in parts if part.strip() not in _NO_TAGS]
