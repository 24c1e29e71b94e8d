"""Finding columns by what an option calls them, or by their usual names."""

from collections.abc import Iterable, Sequence
from typing import Any

from recsql.messages.remedies import option
from recsql.readers.messages import listed, quoted
from recsql.readers.names import Role, fit, plain
from recsql.readers.options import NameOrNumber, ReadOptions
from recsql.readers.table import Column, Table

Roles = dict[Role, Column]


def find_column(table: Table, given: NameOrNumber, keyword: str) -> Column:
    """The column that an option names. Text is a name first, and failing that a number."""
    if isinstance(given, str) and table.names:
        exact = [column for column in table.columns if column.name == given.strip()]
        found = exact or [column for column in table.columns if plain(column.name) == plain(given)]
        if len(found) == 1:
            return found[0]
        if found:
            cause = f"{len(found)} columns are called {quoted(given)}"
            raise table.doubt(cause, f"Give {option(keyword)} a number")
    if str(given).isdecimal() and 1 <= int(given) <= len(table.columns):
        return table.columns[int(given) - 1]
    raise table.doubt(
        f"there is no column {quoted(given)}",
        f"Give {option(keyword)} a number from 1 to {len(table.columns)}"
        + (f" or one of {listed(table.columns)}" if table.names else ""),
    )


def kept_columns(table: Table, options: ReadOptions) -> list[Column]:
    dropped = {find_column(table, given, "drop") for given in options.drop}
    return [column for column in table.columns if column not in dropped]


def best(role: Role, among: Sequence[Column]) -> list[Column]:
    """The columns whose names suit a role best."""
    top = max((fit(column.name, role) for column in among), default=0)
    return [column for column in among if top and fit(column.name, role) == top]


def only(table: Table, role: Role, among: Sequence[Column]) -> Column | None:
    """The column whose name suits a role best. Two that fit equally are an error."""
    if len(found := best(role, among)) > 1:
        cause = f"{listed(found)} could each be the {role}"
        raise table.doubt(cause, f"Choose one with {option(role)}")
    return first(found)


def first(columns: Iterable[Column]) -> Column | None:
    return next(iter(columns), None)


def all_cells(columns: Iterable[Column]) -> list[Any]:
    return [cell for column in columns for cell in column.cells]
