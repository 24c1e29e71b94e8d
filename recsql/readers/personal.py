"""One person's ratings, exported from elsewhere with titles in place of ids."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from recsql.core.titles import TitleIndex, year_of
from recsql.readers import names
from recsql.readers.collect import Part
from recsql.readers.header import Header
from recsql.readers.table import counted, listed, quoted

_SHOWN = 50


def match_titles(part: Part, header: Header, column: int, titles: Mapping[str, str]) -> Part:
    """Turn a part's titles into item ids, leaving out and listing those with no single match."""
    table, name = header.table, header.name(column)
    holds_titles = bool(names.fit(name, "title"))
    if not titles and holds_titles:
        raise table.error(
            "the database has no titles to match. Run recsql import-items first, or name a column "
            "of ids with --item."
        )
    if not titles or (
        names.plain(name).endswith(("id", "isbn", "asin", "sku")) and not holds_titles
    ):
        return part

    index, item_ids = TitleIndex(titles), list(part.item_ids)
    matched = np.zeros(len(item_ids), np.bool_)
    unknown, ambiguous, other_year = [], [], []
    for code in np.unique(part.items).tolist():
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
        raise table.error(
            f"no title matches exactly one item: {listed(unknown + ambiguous, 3)}. "
            "Import the right titles with recsql import-items, or name the column with --item."
        )

    outcomes = {
        "not found": unknown,
        "left out for matching several items (add the year)": ambiguous,
        "matched with another year": other_year,
    }
    notes = [
        f"{table.name}: {counted(len(texts), 'title')} {outcome}: {listed(texts, _SHOWN)}."
        for outcome, texts in outcomes.items()
        if texts
    ]
    keep = matched[part.items]
    return replace(
        part,
        item_ids=item_ids,
        users=part.users[keep],
        items=part.items[keep],
        values=part.values[keep],
        times=part.times[keep],
        notes=part.notes + notes,
    )
