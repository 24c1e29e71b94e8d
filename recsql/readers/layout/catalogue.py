"""Which column of a catalogue holds the id, the title and the tags."""

from recsql.readers import names
from recsql.readers.layout.columns import best, find_column, first, kept_columns, only
from recsql.readers.messages import listed
from recsql.readers.options import ReadOptions
from recsql.readers.table import Column, Table, filled
from recsql.readers.values.numbers import numbers
from recsql.readers.values.times import is_date
from recsql.remedies import call, option


def choose_columns(
    table: Table, options: ReadOptions
) -> tuple[Column, Column | None, list[Column]]:
    free = [
        c for c in kept_columns(table, options) if not (table.names and names.is_row_number(c.name))
    ]
    item = (
        _id_column(table, free)
        if options.item is None
        else find_column(table, options.item, "item")
    )
    free = [column for column in free if column is not item]
    title, tags = first(best("title", free)), best("tags", free)
    if title is None and not best("rating", free):
        texts = [column for column in free if column not in tags and _holds_words(column)]
        if not table.names:
            title = first(column for column in free[:1] if column in texts)
            tags = [column for column in free[1:] if column in texts and len(free) == 2]
        elif not best("user", free):
            title = first(best("item", texts) or (texts if len(free) == 1 else []))
    if title is None and not tags:
        raise table.error(
            f"no titles or tags among {listed(table.columns)}",
            f"Head their columns title and tags, or if these are ratings, use "
            f"{call('import_ratings')}",
        )
    return item, title, tags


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
