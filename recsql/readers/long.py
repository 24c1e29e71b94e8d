"""Reading a table with a rating or an event in each row."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recsql.readers import names
from recsql.readers.collect import Part, part_of
from recsql.readers.layout.columns import Roles
from recsql.readers.layout.roles import LOG_ROLES, ROLES
from recsql.readers.messages import counted
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.scan import Scan
from recsql.readers.table import Column, Table
from recsql.readers.values.ids import Texts, gaps_in
from recsql.readers.values.numbers import amount_reader, rating_reader
from recsql.readers.values.reader import Reader, Values
from recsql.readers.values.times import Times


def read_long(table: Table, roles: Roles, options: ReadOptions) -> Part:
    """Read every row. With no user column, all are `as_user`'s."""
    scan, left_out = Scan(table, options.skip_bad_rows), 0
    roles = {role: roles[role] for role in (*ROLES, *LOG_ROLES) if role in roles}
    readers = {column: _reader(table, role, column, options) for role, column in roles.items()}
    # A program may leave out a time. In a file, a row that stops so soon has lost a field.
    needed = [column for role, column in roles.items() if table.delimiter or role in ROLES[:3]]

    def is_guest(values: dict[Column, Values]) -> Any:
        return np.isnan(values[roles["user"]] if "user" in roles else 0)

    def lacks_item(values: dict[Column, Values]) -> Any:
        """A kind, such as a sign-up, makes sense with no item."""
        return "kind" not in roles and np.isnan(values[roles["item"]]) & ~is_guest(values)

    def kept() -> Iterator[dict[Role, Values]]:
        nonlocal left_out
        for _, values in scan.read(readers, needed, lacks_item if options.events else None):
            if "rating" in roles:
                gaps = np.isnan(values[roles["rating"]])
            else:
                gaps = np.isnan(values[roles["item"]]) & is_guest(values)
            left_out += int(gaps.sum())
            keep = ~gaps if gaps.any() else slice(None)
            yield {role: values[column][keep] for role, column in roles.items()}

    part = part_of(roles, kept())
    part.skipped, part.is_export = scan.skipped, table.is_export
    for role, column in roles.items():
        if isinstance(reader := readers[column], Texts):
            part.texts[role], part.columns[role] = reader.finish(part.columns[role])
    if "user" not in roles:
        part.texts["user"], part.columns["user"] = [options.as_user or ""], np.zeros(len(part), "i")
    elif part.is_log and "basket" not in roles and names.fit(roles["user"].name, "basket"):
        # An order that stands in for the user is still a basket.
        part.texts["basket"], part.columns["basket"] = part.texts["user"], part.columns["user"]
    for role in ("kind", "title"):
        if role in roles and not table.is_export:
            part.texts[role] = list(map(str.strip, part.texts[role]))
    used = ", ".join(f"{role} from {column}" for role, column in roles.items())
    read = counted(len(part), "event" if part.is_log else "row")
    table.note(f"read {read}; {used}.", first=True)
    if left_out:
        lack = "no user and no item" if part.is_log else "no rating"
        table.note(f"left out {counted(left_out, 'row')} with {lack}.")
    return part


def _reader(table: Table, role: Role, column: Column, options: ReadOptions) -> Reader:
    if role == "time":
        return Times(table, column, options.day_first)
    if role == "rating":
        return rating_reader(table, column.cells, options.missing)
    gaps = gaps_in(table, column) if options.events else ()
    if role == "amount":
        return amount_reader(table, column.cells, gaps)
    if role == "user" and options.events:
        gaps += tuple(text for gap in options.missing for text in (gap, f"{gap}.0"))
    noun = role if role in ("kind", "title", "id") else f"{role} id"
    serial = role in ("basket", "id")
    return Texts(table, column, noun, optional=role == "title", serial=serial, gaps=gaps)
