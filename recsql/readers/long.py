"""Reading a table with a rating in each row."""

from collections.abc import Iterator

import numpy as np

from recsql.readers.collect import Part, part_of
from recsql.readers.layout.columns import Roles
from recsql.readers.layout.roles import ROLES
from recsql.readers.messages import counted
from recsql.readers.options import ReadOptions
from recsql.readers.scan import Scan
from recsql.readers.table import Column, Table
from recsql.readers.values.ids import Texts
from recsql.readers.values.numbers import rating_reader
from recsql.readers.values.reader import Reader, Values
from recsql.readers.values.times import Times

_IF_ABSENT = {"user": 0, "rating": 1, "time": np.nan}


def read_long(table: Table, roles: Roles, options: ReadOptions) -> Part:
    """Read every row. With no rating column each is a 1; with no user column, `as_user` rated."""
    scan, unrated = Scan(table, options.skip_bad_rows), 0
    ids = {role: Texts(table, roles[role], f"{role} id") for role in ROLES[:2] if role in roles}
    readers: dict[Column, Reader] = {roles[role]: ids[role] for role in ids}
    if rating := roles.get("rating"):
        readers[rating] = rating_reader(table, rating.cells, options.missing)
    if time := roles.get("time"):
        readers[time] = Times(table, time, options.day_first)
    # A program may leave out a time. In a file, a row that stops so soon has lost a field.
    needed = [column for column in readers if table.delimiter or column is not time]

    def rated() -> Iterator[list[Values]]:
        nonlocal unrated
        for lines, values in scan.read(readers, needed):
            columns = [
                values[roles[role]] if role in roles else np.full(len(lines), _IF_ABSENT[role])
                for role in ROLES
            ]
            gaps = np.isnan(columns[2])
            unrated += int(gaps.sum())
            yield [column[~gaps] for column in columns]

    part = part_of(rated())
    part.user_ids, part.skipped = [options.as_user or ""], scan.skipped
    if "user" in ids:
        part.user_ids, part.users = ids["user"].finish(part.users)
    part.item_ids, part.items = ids["item"].finish(part.items)
    used = ", ".join(f"{role} from {roles[role]}" for role in ROLES if role in roles)
    likes = "" if rating else " With no rating column, each row is a like: a 1."
    table.note(f"read {counted(len(part.users), 'row')}; {used}.{likes}", first=True)
    if unrated:
        table.note(f"left out {counted(unrated, 'row')} with no rating.")
    return part
