"""One person's ratings, exported from elsewhere with titles in place of ids."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from recsql.core.titles import TitleIndex, year_of
from recsql.messages.remedies import call, option
from recsql.readers import names
from recsql.readers.collect import Part
from recsql.readers.messages import counted, listed, quoted
from recsql.readers.table import Column, Table, as_list

_SHOWN = 50


def add_years(table: Table, title: Column, year: Column) -> None:
    """Put each row's year after its title, where it tells remakes apart."""

    def dated(name: object, cell: object) -> object:
        digits = str(cell).strip().removesuffix(".0")
        is_bare = isinstance(name, str) and name.strip() and not year_of(name)
        is_year = digits.isdecimal() and len(digits) == 4
        return f"{str(name).strip()} ({digits})" if is_bare and is_year else name

    for _, columns, _ in table.look_ahead():
        if len(columns) > max(title.index, year.index):
            cells = as_list(columns[title.index]), as_list(columns[year.index])
            columns[title.index] = list(map(dated, *cells))


def match_titles(part: Part, table: Table, column: Column, titles: Mapping[str, str]) -> Part:
    """Turn a part's titles into item ids, leaving out and listing those with no single match."""
    holds_titles = bool(names.fit(column.name, "title"))
    holds_ids = names.plain(column.name).endswith(("id", "isbn", "asin", "sku"))
    if not holds_titles and (holds_ids or not titles):
        return part
    remedy = f"Import titles with {call('import_items')}, or name a column with {option('item')}"
    if not titles:
        raise table.error("the database has no titles to match", remedy)

    index, item_ids = TitleIndex(titles), list(part.texts["item"])
    items = part.columns["item"]
    matched = np.zeros(len(item_ids), np.bool_)
    unknown, ambiguous, other_year = [], [], []
    for code in np.unique(items[items >= 0]).tolist():
        text = item_ids[code]
        found = [text] if text in titles and not holds_titles else index.find(text)
        if len(found) == 1:
            item_ids[code], matched[code] = found[0], True
            if len({year_of(text), year_of(titles[found[0]])} - {None}) == 2:
                other_year.append(f"{quoted(text)} as {quoted(titles[found[0]])}")
        elif found:
            ambiguous.append(quoted(text))
        else:
            unknown.append(quoted(text))
    if not matched.any():
        cause = f"no title matches exactly one item: {listed(unknown + ambiguous, 3)}"
        raise table.error(cause, remedy)

    for outcome, texts in [
        ("not found", unknown),
        ("left out for matching several items (add the year)", ambiguous),
        ("matched with another year", other_year),
    ]:
        if texts:
            table.note(f"{counted(len(texts), 'title')} {outcome}: {listed(texts, _SHOWN)}.")
    keep = matched[items] | (items < 0)
    columns = {role: values[keep] for role, values in part.columns.items()}
    return replace(part, columns=columns, texts={**part.texts, "item": item_ids})
