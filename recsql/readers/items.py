"""Reading a catalogue: titles and tags."""

import re
from dataclasses import dataclass

import numpy as np

from recsql.readers import names
from recsql.readers.formats.sources import open_table
from recsql.readers.layout.catalogue import choose_columns
from recsql.readers.layout.header import read_header
from recsql.readers.layout.sample import Column, labels
from recsql.readers.messages import counted
from recsql.readers.options import ReadOptions, Source
from recsql.readers.scan import Scan
from recsql.readers.table import Table
from recsql.readers.values.ids import Ids, text_problem
from recsql.readers.values.reader import BadCell, Reader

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
        sample = read_header(table, options)
        if not sample.rows:
            raise table.error("there are no items in it", "Check that it is the right file")
        item, title, tag_columns = choose_columns(sample, options)
        described = [title, *tag_columns] if title else tag_columns
        ids, texts = Ids(table, "item"), _Texts(table)
        readers = {item: ids, **dict.fromkeys(described, texts)}
        last_needed = max(item, described[0], key=lambda column: column.index)
        blocks = [b for _, b in Scan(sample, options.skip_bad_rows).read(readers, last_needed)]

    codes = {c: np.concatenate([[], *(b[c] for b in blocks)]).astype(np.int32) for c in readers}
    item_ids = list(map(ids.texts(codes[item]).__getitem__, codes[item].tolist()))
    cells = {c: list(map(texts.cells.__getitem__, codes[c].tolist())) for c in described}
    named = (
        [(i, t) for i, t in zip(item_ids, cells[title], strict=True) if t and isinstance(t, str)]
        if title
        else []
    )
    titles = dict(named)
    is_guess = title and not (names.is_known(title.name) or tag_columns)
    if title and is_guess and len(set(named)) > len(titles) * (1 + _MOST_RETITLED):
        tag_columns = [title]  # an item has one title, but many tags
        title, titles = None, {}
    tags = dict.fromkeys(
        (item_id, tag)
        for row, item_id in enumerate(item_ids)
        for column in tag_columns
        for tag in _tags(cells[column][row], column)
    )
    if not titles and not tags:
        raise table.error("there are no titles or tags in it", "Check that it is the right file")
    used = {"item": item, "title": title, "tags": labels(tag_columns)}
    origins = ", ".join(f"{role} from {origin}" for role, origin in used.items() if origin)
    table.note(f"read {counted(len(item_ids), 'row')}; {origins}.", first=True)
    return ItemsRead(titles, list(tags), table.notes)


class _Texts(Reader):
    """Reads cells as their positions in `cells`, which holds each as a text or a list of texts."""

    def __init__(self, table: Table) -> None:
        self.cells: list[str | tuple[str, ...]] = []

        def position(cell: object) -> int:
            text = cell if isinstance(cell, tuple) else table.text(cell).strip()
            if "".join(text).strip() and (problem := text_problem("".join(text))):
                raise BadCell(f"the text {problem}")
            self.cells.append(text)
            return len(self.cells) - 1

        super().__init__(position)


def _tags(cell: str | tuple[str, ...], column: Column) -> list[str]:
    parts = list(cell)
    if isinstance(cell, str):
        # A column called "tag" holds one, commas and all; "tags" or "genres" holds a list.
        is_list = "|" not in cell and names.plain(column.name) != "tag"
        parts = re.split("[,;]" if is_list else r"\|", cell)
        if cell.startswith("[") and cell.endswith("]"):
            parts = [part.strip("[]'\" ") for part in parts]
    return [part.strip() for part in parts if part.strip() not in _NO_TAGS]
