"""What a column's cells show about its part in a log."""

from recsql.readers import names
from recsql.readers.layout.columns import best, first, only
from recsql.readers.messages import quoted
from recsql.readers.table import Column, Table, filled
from recsql.readers.values.numbers import numbers
from recsql.remedies import option


def kind_column(table: Table, free: list[Column]) -> Column | None:
    """The column with a kind's name, or else the one that is mostly familiar kinds."""
    shown = [c for c in free if 2 * sum(map(names.is_kind, c.cells)) > len(filled(c.cells))]
    return only(table, "kind", best("kind", shown) or free) or first(shown)


def title_column(free: list[Column]) -> Column | None:
    """A bare "name" may be a customer's or an order's, so it does not count."""
    named = [column for column in free if names.plain(column.name) != "name"]
    described = (c for c in free if names.is_description(c.name))
    return first(best("title", named) or described)


def check_no_amounts(table: Table, free: list[Column]) -> None:
    for column in free:
        if names.plain(column.name) in ("amount", "value") and set(numbers(column.cells)) - {1}:
            raise table.doubt(
                f"{column} could be quantities or money",
                f"Pass {option('amount', column.number)} if it is quantities, or "
                f"{option('drop', column.number)} if not",
            )


def check_no_kinds(table: Table, free: list[Column], is_plain: bool) -> None:
    """Nearly every shop's export has a status that is at times "refunded", so that only warns."""
    for column in free:
        if word := next(filter(names.is_kind, column.cells), None):
            cause = f"{column} holds {quoted(word)}, so its rows may not all count the same"
            remedy = f"Pass {option('kind', column.number)} to weigh them by it"
            if not is_plain:
                raise table.doubt(cause, f"{remedy}, or {option('drop', column.number)}")
            table.note(f"{cause}. {remedy}.")
