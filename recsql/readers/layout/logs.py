"""Finding a log's kind, order and title, which a column's name alone does not show."""

import re
from itertools import zip_longest

from recsql.messages.remedies import option
from recsql.readers import names
from recsql.readers.layout.columns import best, first, only
from recsql.readers.messages import advice, quoted
from recsql.readers.table import Column, Table, filled
from recsql.readers.values.ids import gaps_in
from recsql.readers.values.numbers import numbers

_DESCRIPTION = re.compile("(item|product)?description|item|product")
_MAYBE_AMOUNT = re.compile("amount|value|weight|.*(quantity|qty).*")


def holds_kinds(column: Column) -> bool:
    return sum(map(names.is_kind, column.cells)) > len(filled(column.cells)) / 2


def kind_column(table: Table, free: list[Column]) -> Column | None:
    """The column with a kind's name, or else the first that is mostly familiar kinds."""
    shown = list(filter(holds_kinds, free))
    return only(table, "kind", best("kind", shown) or free) or first(shown)


def basket_column(free: list[Column]) -> Column | None:
    """Shopify gives an order's number, such as #1001, under "Name"."""
    numbered = (
        c for c in free if c.name == "Name" and re.match(r"#\w*\d", str(c.cells[:1] and c.cells[0]))
    )
    return first(numbered) or first(best("basket", free))


def id_column(table: Table, free: list[Column]) -> Column | None:
    """A column called `event_id`, unless different rows share a value, as a concert's would."""
    named = (column for column in free if names.plain(column.name) == "eventid")
    return first(column for column in named if _identifies_rows(table, column))


def _identifies_rows(table: Table, column: Column) -> bool:
    """Gaps such as NULL are not repeats, and nor is a whole row that was logged twice."""
    rows = set(zip_longest(*(map(table.text, each.cells) for each in table.columns), fillvalue=""))
    gaps = gaps_in(table, column)
    ids = [row[column.index] for row in rows if row[column.index].strip() not in gaps]
    return len(set(ids)) == len(ids) > 0


def title_column(free: list[Column], item: Column | None) -> Column | None:
    """An artist's name is no title for a track, and a bare "name" may be the customer's."""
    noun = names.noun(item.name) if item else ""
    fitting = [
        column
        for column in free
        if (not noun or names.noun(column.name) in ("", noun))
        and (names.plain(column.name) != "name" or (item and column.index == item.index + 1))
    ]
    described = (c for c in free if _DESCRIPTION.fullmatch(names.plain(c.name)))
    return first(c for c in [*best("title", fitting), *described] if not numbers(c.cells))


def check_no_amounts(table: Table, free: list[Column]) -> None:
    for column in free:
        if _MAYBE_AMOUNT.fullmatch(names.plain(column.name)) and set(numbers(column.cells)) - {1}:
            raise table.doubt(
                f"{column} could say how many, or be something else, such as money",
                f"Pass {option('amount', column.number)} to count by it, or "
                f"{option('drop', column.number)} to leave it out",
            )


def check_no_kinds(table: Table, free: list[Column], is_plain: bool) -> None:
    """Most shops' exports have a status that is at times "refunded", so a plain log goes on."""
    for column in free:
        if word := next(filter(names.is_kind, column.cells), None):
            cause = f"{column} holds {quoted(word)}, so perhaps not all rows count the same"
            remedy = f"Pass {option('kind', column.number)} to weigh them by it"
            if not is_plain:
                raise table.doubt(cause, f"{remedy}, or {option('drop', column.number)}")
            table.note(f"{cause}. {advice(remedy, 'They were all counted')}.")
