"""Reading a table with a rating in each row."""

from collections.abc import Iterator

import numpy as np

from recsql.readers.collect import Part, part_of
from recsql.readers.layout.roles import ROLES
from recsql.readers.layout.sample import Column, Roles, Sample
from recsql.readers.messages import counted
from recsql.readers.options import ReadOptions
from recsql.readers.scan import Scan
from recsql.readers.values.ids import Ids
from recsql.readers.values.numbers import rating_reader
from recsql.readers.values.reader import Reader, Values
from recsql.readers.values.times import Times

_IF_ABSENT = {"user": 0, "rating": 1, "time": np.nan}


def read_long(sample: Sample, roles: Roles, options: ReadOptions) -> Part:
    """Read every row. With no rating column each is a 1; with no user column, `as_user` rated."""
    table, scan, unrated = sample.table, Scan(sample, options.skip_bad_rows), 0
    user_ids, item_ids = (Ids(table, role, allow_blank=sample.is_export) for role in ROLES[:2])
    readers: dict[Column, Reader] = {roles["user"]: user_ids} if "user" in roles else {}
    readers[roles["item"]] = item_ids
    if rating := roles.get("rating"):
        readers[rating] = rating_reader(table, rating.cells, options.missing)
    if time := roles.get("time"):
        readers[time] = Times(
            table, time.index, time.name, time.cells, options.day_first, in_seconds=sample.is_export
        )
    # A program may leave out a time. In a file, a row that stops so soon has lost a field.
    needed = [column for column in readers if table.delimiter or column is not time]

    def rated() -> Iterator[list[Values]]:
        nonlocal unrated
        for lines, values in scan.read(readers, max(needed, key=lambda column: column.index)):
            columns = [
                values[roles[role]] if role in roles else np.full(len(lines), _IF_ABSENT[role])
                for role in ROLES
            ]
            gaps = np.isnan(columns[2])
            unrated += int(gaps.sum())
            yield [column[~gaps] for column in columns]

    part = part_of(rated())
    part.user_ids = user_ids.texts(part.users) if "user" in roles else [options.as_user or ""]
    part.item_ids, part.skipped = item_ids.texts(part.items), scan.skipped
    used = ", ".join(f"{role} from {roles[role]}" for role in ROLES if role in roles)
    likes = "" if rating else " With no rating column, each row is a like: a 1."
    table.note(f"read {counted(len(part.users), 'row')}; {used}.{likes}", first=True)
    if unrated:
        table.note(f"left out {counted(unrated, 'row')} with no rating.")
    return part
