"""Reading a catalogue: titles, tags and availability."""

import math
import re
from dataclasses import dataclass

import numpy as np

from recsql.readers import names
from recsql.readers.formats.sources import open_table
from recsql.readers.layout.catalogue import Layout, choose_columns
from recsql.readers.layout.header import read_header
from recsql.readers.messages import counted, listed, quoted
from recsql.readers.options import ReadOptions, Source
from recsql.readers.scan import Scan
from recsql.readers.table import Column, Table, is_empty
from recsql.readers.values.ids import Texts
from recsql.readers.values.numbers import number
from recsql.readers.values.reader import BadCell, Reader

_NO_TAGS = {"", "(no genres listed)", "\\N"}
_MOST_RETITLED = 0.05  # the share of items that a list of titles may name twice
_AVAILABLE = (
    *("yes", "y", "true", "t", "on", "instock", "lowstock", "available", "limitedavailability"),
    *("active", "enabled", "published", "publish", "live", "visible", "listed"),
    *("preorder", "backorder", "onbackorder"),  # these can still be ordered
)
_UNAVAILABLE = (
    *("no", "n", "false", "f", "off", "outofstock", "notinstock", "soldout", "unavailable"),
    *("notavailable", "inactive", "disabled", "unpublished", "hidden", "unlisted", "private"),
    *("archived", "draft", "pending", "discontinued", "retired", "deleted"),
)
_STATES = dict.fromkeys(_AVAILABLE, 1.0) | dict.fromkeys(_UNAVAILABLE, 0.0)


@dataclass(frozen=True)
class ItemsRead:
    item_ids: list[str]  # distinct
    titles: dict[str, str]  # by item id; of two titles, the later
    tag_headings: list[str]  # of the columns that tags were read from, even if they are empty
    tag_origins: list[tuple[str, str, str]]  # distinct (item id, heading of the column, tag)
    available: dict[str, bool]  # by item id, where a row says; true if any of its rows is
    notes: list[str]

    @property
    def tags(self) -> list[tuple[str, str]]:
        """The distinct (item id, tag)."""
        return [*dict.fromkeys((item_id, tag) for item_id, _, tag in self.tag_origins)]


def read_items(source: Source, options: ReadOptions) -> ItemsRead:
    """The titles, tags and availability in a source."""
    with open_table(source, options, "items") as table:
        read_header(table, options)
        if not table.columns and options.query is not None:
            return ItemsRead([], {}, [], [], {}, [f"{table.name}: the query returned no rows."])
        if not table.columns:
            raise table.error("there are no items in it", "Check that it is the right file")
        item, title, tag_columns, stock = layout = choose_columns(table, options)
        texts, available = _read_cells(table, layout, options)

    pairs = zip(texts[item], texts[title] if title else [], strict=False)
    named = [(item_id, name) for item_id, name in pairs if name]
    titles = dict(named)
    is_guess = title and options.title is None and not (names.is_known(title.name) or tag_columns)
    if title and is_guess and len(set(named)) > len(titles) * (1 + _MOST_RETITLED):
        tag_columns = [title]  # an item has one title, but many tags
        title, titles = None, {}
    headings = {column: names.plain(column.name) or str(column.number) for column in tag_columns}
    tags = dict.fromkeys(
        (item_id, headings[column], tag)
        for row, item_id in enumerate(texts[item])
        for column in tag_columns
        for tag in _tags(texts[column][row], column)
    )
    if not (titles or tags or available):
        cause = f"{stock} is empty" if stock else "there are no titles or tags in it"
        raise table.error(cause, "Check that it is the right file")
    used = {"item": item, "title": title, "tags": listed(tag_columns), "availability": stock}
    origins = ", ".join(f"{role} from {origin}" for role, origin in used.items() if origin)
    table.note(f"read {counted(len(texts[item]), 'row')}; {origins}.", first=True)
    item_ids = [*dict.fromkeys(texts[item])]
    return ItemsRead(item_ids, titles, [*headings.values()], [*tags], available, table.notes)


def _read_cells(
    table: Table, layout: Layout, options: ReadOptions
) -> tuple[dict[Column, list[str]], dict[str, bool]]:
    """Each row's text in the id, title and tag columns, and which items are available."""
    item, title, tags, stock = layout
    others = [title, *tags] if title else tags
    readers = {column: Texts(table, column, "text", optional=True) for column in others}
    readers = {item: Texts(table, item, "item id")} | {c: readers[c] for c in others if c != item}
    scanned: dict[Column, Reader] = {**readers, **({stock: Reader(_availability)} if stock else {})}
    needed = [item, stock or others[0]]
    blocks = [values for _, values in Scan(table, options.skip_bad_rows).read(scanned, needed)]
    cells = {c: np.concatenate([[], *(values[c] for values in blocks)]) for c in scanned}
    found = {}
    for column, reader in readers.items():
        texts, positions = reader.finish(cells[column].astype(np.int32))
        found[column] = [texts[p] if column is item else texts[p].strip() for p in positions]
    available: dict[str, bool] = {}
    for item_id, state in zip(found[item], cells[stock].tolist() if stock else [], strict=False):
        if not math.isnan(state):
            available[item_id] = available.get(item_id) or state > 0
    return found, available


def _availability(cell: object) -> float:
    """1 or 0, or NaN for a blank."""
    if is_empty(cell):
        return math.nan
    # Only the sign matters, so a comma may as well separate thousands as decimals.
    if (stock := number(cell.replace(",", "") if isinstance(cell, str) else cell)) is not None:
        return stock if math.isnan(stock) else float(stock > 0)
    word = re.sub(r"^https?://schema\.org/|[\s_-]", "", str(cell).lower())
    if word not in _STATES:
        raise BadCell(f"{quoted(cell)} is not yes, no, a stock count or a known status")
    return _STATES[word]


def _tags(text: str, column: Column) -> list[str]:
    # A column called "tag" holds one, commas and all; "tags" or "genres" holds a list.
    is_list = "|" not in text and names.plain(column.name) != "tag"
    parts = re.split("[,;]" if is_list else r"\|", text)
    if text.startswith("[") and text.endswith("]"):
        parts = [part.strip("[]'\" ") for part in parts]
    return [part.strip() for part in parts if part.strip() not in _NO_TAGS]
