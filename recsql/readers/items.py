"""Reading a catalogue: titles and tags."""

import re
from dataclasses import dataclass

from recsql.readers import names
from recsql.readers.bad_rows import BadRows
from recsql.readers.cells import Ids, numbers, text_problem
from recsql.readers.header import Header, read_header
from recsql.readers.options import ReadOptions, Source
from recsql.readers.sources import open_table
from recsql.readers.table import Table, counted, is_empty
from recsql.readers.times import is_date

_NO_TAGS = {"", "(no genres listed)", "\\N"}


@dataclass(frozen=True)
class ItemsRead:
    titles: dict[str, str]  # by item id; of two titles, the later
    tags: list[tuple[str, str]]  # distinct (item id, tag)
    notes: list[str]


def read_items(source: Source, options: ReadOptions) -> ItemsRead:
    """The titles and tags in a source."""
    with open_table(source, options, "items") as table:
        header = read_header(table, options)
        if not header.sample:
            raise table.error("there are no items in it. Check that it is the right file.")
        item, title, tag_columns = _choose_columns(header, options)
        bad, ids = BadRows(header, options.skip_bad_rows), Ids(table, "item")
        found: list[tuple[object, str, list[str]]] = []
        for block in bad.full_blocks(1 + max(item, tag_columns[0] if title is None else title)):
            for row in block.rows():
                cells = row.cells
                name = "" if title is None else table.text(cells[title]).strip()
                tags = [tag for i in tag_columns for tag in _tags(table, cells[i], header.name(i))]
                problem = ids.problem(cells[item]) or text_problem(
                    f"{name}.{''.join(tags)}", "text"
                )
                if problem or cells == header.names:
                    bad.reject(row, problem or "")
                else:
                    found.append((cells[item], name, tags))

    texts, codes = ids.finish(ids.read([cell for cell, _, _ in found]))
    rows = [(texts[code], name, tags) for code, (_, name, tags) in zip(codes, found, strict=True)]
    titles = {item_id: name for item_id, name, _ in rows if name}
    pairs = dict.fromkeys((item_id, tag) for item_id, _, tags in rows for tag in tags)
    if not titles and not pairs:
        raise table.error("there are no titles or tags in it. Check that it is the right file.")
    used = [f"item from {header.label(item)}"]
    if title is not None:
        used.append(f"title from {header.label(title)}")
    if tag_columns:
        used.append(f"tags from {header.labels(tag_columns)}")
    summary = f"{table.name}: read {counted(len(found), 'row')}; {', '.join(used)}."
    return ItemsRead(titles, list(pairs), [summary, *header.notes, *bad.notes()])


def _choose_columns(header: Header, options: ReadOptions) -> tuple[int, int | None, list[int]]:
    """The columns of the id, the title and the tags."""
    free = header.kept(options)
    if header.names:
        free = [index for index in free if not names.is_row_number(header.name(index))]
    if options.item is not None:
        item = header.index(options.item, "--item")
    else:
        item = _id_column(header, free)
    free = [index for index in free if index != item]
    title = next(iter(header.best("title", free)), None)
    tags = header.best("tags", free)
    if title is None and not (header.names and header.best("rating", free)):
        texts = [index for index in free if index not in tags and _holds_words(header, index)]
        if not header.names:
            title = free[0] if free and free[0] in texts else None
            tags = [index for index in free[1:2] if index in texts and len(free) == 2]
        elif texts and not header.best("user", free):
            title = next(iter(header.best("item", texts)), texts[0] if len(free) == 1 else None)
    if title is None and not tags:
        raise header.table.error(
            f"no titles or tags among {header.labels()}. Head their columns title and tags, "
            "or use recsql import if these are ratings."
        )
    return item, title, tags


def _id_column(header: Header, free: list[int]) -> int:
    if not free:
        raise header.table.error("no column is left for the item id. Name it with --item.")
    titles = header.best("title", free)
    others = [index for index in free if index not in titles]
    plain_id = [index for index in others if names.plain(header.name(index)) == "id"]
    named = header.best("item", others)
    # Beside "id", a column such as "artist" or "imdb_id" describes the item; "movie_id" is it.
    if plain_id and not (named and names.fit(header.name(named[0]), "item") == names.ITEM_ID):
        return plain_id[0]
    return next(iter(named), free[0]) if len(named) < 2 else header.only("item", others) or 0


def _holds_words(header: Header, index: int) -> bool:
    cells = [cell for cell in header.cells(index) if not is_empty(cell)]
    if not cells or numbers(cells):
        return False
    return not (is_date(cells[0]) or str(cells[0]).strip().startswith(("http://", "https://")))


def _tags(table: Table, cell: object, column_name: str) -> list[str]:
    if isinstance(cell, tuple):
        parts = [table.text(part) for part in cell]
    else:
        text = table.text(cell)
        # A column called "tag" holds one, commas and all; "tags" or "genres" holds a list.
        is_list = "|" not in text and names.plain(column_name) != "tag"
        parts = re.split("[,;]" if is_list else r"\|", text)
        if text.startswith("[") and text.endswith("]"):
            parts = [part.strip("[]'\" ") for part in parts]
    return [part.strip() for part in parts if part.strip() not in _NO_TAGS]
