"""Which column of a catalogue holds the id, the title and the tags."""

from recsql.readers import names
from recsql.readers.layout.sample import Column, Sample, best, first, labels
from recsql.readers.options import ReadOptions
from recsql.readers.table import filled
from recsql.readers.values.times import is_date
from recsql.remedies import call, option


def choose_columns(
    sample: Sample, options: ReadOptions
) -> tuple[Column, Column | None, list[Column]]:
    free = [c for c in sample.kept(options) if not (sample.header and names.is_row_number(c.name))]
    item = _id_column(sample, free) if options.item is None else sample.column(options.item, "item")
    free = [column for column in free if column is not item]
    title, tags = first(best("title", free)), best("tags", free)
    if title is None and not best("rating", free):
        texts = [column for column in free if column not in tags and _holds_words(column)]
        if not sample.header:
            title = first(column for column in free[:1] if column in texts)
            tags = [column for column in free[1:] if column in texts and len(free) == 2]
        elif not best("user", free):
            title = first(best("item", texts) or (texts if len(free) == 1 else []))
    if title is None and not tags:
        raise sample.table.error(
            f"no titles or tags among {labels(sample.columns)}",
            f"Head their columns title and tags, or if these are ratings, use "
            f"{call('import_ratings')}",
        )
    return item, title, tags


def _id_column(sample: Sample, free: list[Column]) -> Column:
    if not free:
        remedy = f"Name it with {option('item')}"
        raise sample.table.doubt("no column is left for the item id", remedy)
    titles = best("title", free)
    others = [column for column in free if column not in titles]
    plain_id = first(column for column in others if names.plain(column.name) == "id")
    # Beside "id", a column such as "artist" or "imdb_id" describes the item; "movie_id" is it.
    if plain_id and all(names.fit(column.name, "item") < names.ITEM_ID for column in others):
        return plain_id
    return sample.only("item", others) or free[0]


def _holds_words(column: Column) -> bool:
    cells = filled(column.cells)
    if not cells or column.numbers:
        return False
    return not (is_date(cells[0]) or str(cells[0]).strip().startswith(("http://", "https://")))
