"""A table's columns, with their names and first cells to judge them by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from recsql.readers import names
from recsql.readers.messages import listed, quoted
from recsql.readers.options import NameOrNumber, ReadOptions
from recsql.readers.table import Row, Table
from recsql.readers.values.numbers import numbers
from recsql.remedies import option


@dataclass(eq=False)
class Column:
    index: int
    name: str  # empty if it has none
    cells: list[Any]

    def __str__(self) -> str:
        return quoted(self.name) if self.name else f"column {self.number}"

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def is_unique(self) -> bool:
        return len(set(self.cells)) == len(self.cells)

    @cached_property
    def numbers(self) -> list[float]:
        return numbers(self.cells)


Roles = dict[names.Role, Column]


class Sample:
    """The first rows of a table's data, under its header if it has one."""

    def __init__(
        self, table: Table, header: Sequence[str] | None, width: int, rows: list[Row]
    ) -> None:
        self.table, self.header, self.rows = table, header, rows
        self.columns = [
            Column(index, name, [row.cells[index] for row in rows if index < len(row.cells)])
            for index, name in enumerate(header or [""] * width)
        ]
        # If recsql wrote this table, nothing about it needs guessing.
        self.is_export = header == ["user_id", "item_id", "rating", "rated_at"]

    def column(self, given: NameOrNumber, keyword: str) -> Column:
        """The column that an option names. Text is a name first, and failing that a number."""
        if isinstance(given, str) and self.header:
            exact = [column for column in self.columns if column.name == given.strip()]
            found = exact or [c for c in self.columns if names.plain(c.name) == names.plain(given)]
            if len(found) == 1:
                return found[0]
            if found:
                raise self.table.doubt(
                    f"{len(found)} columns are called {quoted(given)}",
                    f"Give {option(keyword)} a number",
                )
        if str(given).isdecimal() and 1 <= int(given) <= len(self.columns):
            return self.columns[int(given) - 1]
        raise self.table.doubt(
            f"there is no column {quoted(given)}",
            f"Give {option(keyword)} a number from 1 to {len(self.columns)}"
            + (f" or one of {labels(self.columns)}" if self.header else ""),
        )

    def kept(self, options: ReadOptions) -> list[Column]:
        dropped = {self.column(given, "drop") for given in options.drop}
        return [column for column in self.columns if column not in dropped]

    def only(self, role: names.Role, among: Sequence[Column]) -> Column | None:
        """The column whose name suits a role best. Two that fit equally are an error."""
        if len(found := best(role, among)) > 1:
            raise self.table.doubt(
                f"{labels(found)} could each be the {role}", f"Choose one with {option(role)}"
            )
        return first(found)


def best(role: names.Role, among: Sequence[Column]) -> list[Column]:
    """The columns whose names suit a role best."""
    top = max((names.fit(column.name, role) for column in among), default=0)
    return [column for column in among if top and names.fit(column.name, role) == top]


def first(columns: Iterable[Column]) -> Column | None:
    return next(iter(columns), None)


def labels(columns: Iterable[Column]) -> str:
    return listed(list(map(str, columns)))


def all_cells(columns: Iterable[Column]) -> list[Any]:
    return [cell for column in columns for cell in column.cells]
