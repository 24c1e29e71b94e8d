"""Which column of a catalogue holds the id, the title, the tags and the availability."""

from typing import NamedTuple

from recsql.messages.remedies import call, option
from recsql.readers import names
from recsql.readers.layout.columns import best, find_column, first, kept_columns, only
from recsql.readers.messages import listed
from recsql.readers.options import ReadOptions
from recsql.readers.table import Column, Table, filled
from recsql.readers.values.numbers import numbers
from recsql.readers.values.times import is_date


class Layout(NamedTuple):
    item: Column
    title: Column | None
    tags: list[Column]
    available: Column | None


def choose_columns(table: Table, options: ReadOptions) -> Layout:
    """The columns that options name, and a guess at the others. Availability is never guessed."""
    item, title, available = (
        None if (given := getattr(options, role)) is None else find_column(table, given, role)
        for role in ("item", "title", "available")
    )
    tags = list(dict.fromkeys(find_column(table, given, "tags") for given in options.tags))
    if available and available in (item, title, *tags):
        cause = f"{available} cannot be both the availability and something else"
        raise table.doubt(cause, f"Give {option('available')} a column of its own")
    free = [
        column
        for column in kept_columns(table, options)
        if column not in (title, available, *tags)
        and not (table.names and names.is_row_number(column.name))
    ]
    item = item or _id_column(table, free)
    free = [column for column in free if column is not item]
    # Beside a column that had to be named, one more column of words could be anything.
    is_plain = not (title or tags or available)
    title, tags = title or first(best("title", free)), tags or best("tags", free)
    if title is None and not best("rating", free):
        texts = [column for column in free if column not in tags and _holds_words(column)]
        if not table.names and is_plain:
            title = first(column for column in free[:1] if column in texts)
            tags = [column for column in free[1:] if column in texts and len(free) == 2]
        elif not best("user", free):
            title = first(best("item", texts) or (texts if len(free) == 1 and is_plain else []))
    if not (title or tags or available):
        raise table.error(
            f"no titles or tags among {listed(table.columns)}",
            f"Name their columns with {option('title')} and {option('tags')}, or if these are "
            f"ratings, use {call('import_ratings')}",
        )
    return Layout(item, title, tags, available)


def _id_column(table: Table, free: list[Column]) -> Column:
    if not free:
        remedy = f"Name it with {option('item')}"
        raise table.doubt("no column is left for the item id", remedy)
    titles = best("title", free)
    others = [column for column in free if column not in titles]
    plain_id = first(column for column in others if names.plain(column.name) == "id")
    # Beside "id", a column such as "artist" or "imdb_id" describes the item; "movie_id" is it.
    if plain_id and all(names.fit(column.name, "item") < names.ITEM_ID for column in others):
        return plain_id
    return only(table, "item", others) or free[0]


def _holds_words(column: Column) -> bool:
    cells = filled(column.cells)
    if not cells or numbers(column.cells):
        return False
    return not (is_date(cells[0]) or str(cells[0]).strip().startswith(("http://", "https://")))
