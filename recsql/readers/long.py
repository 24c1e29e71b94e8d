"""Tables with a rating in each row."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsql.core.titles import year_of
from recsql.readers.bad_rows import BadRows
from recsql.readers.cells import Floats, Ids, rating_reader
from recsql.readers.collect import Growing, Part
from recsql.readers.columns import Columns
from recsql.readers.header import Header
from recsql.readers.names import Role
from recsql.readers.options import ReadOptions
from recsql.readers.packed import PackedBlock
from recsql.readers.table import Block, Cells, counted, quoted
from recsql.readers.times import Times, find_day_first, needs_day_order

_ROWS_TO_FIND_DAY_ORDER = 100_000
_ROLES: tuple[Role, ...] = ("user", "item", "rating", "time")


def read_long(header: Header, columns: Columns, options: ReadOptions, bad: BadRows) -> Part:
    """Read every row. With no rating column each is a 1; with no user column, `as_user` rated."""
    table, notes = header.table, list(header.notes)
    user_ids, item_ids = (Ids(table, role, allow_blank=header.is_export) for role in _ROLES[:2])
    readers: dict[Role, Ids | Floats] = {"user": user_ids, "item": item_ids}
    if "rating" in columns:
        readers["rating"] = rating_reader(table, header.cells(columns["rating"]), options.missing)
    clock = _time_reader(header, columns["time"], options, notes) if "time" in columns else None
    if clock is not None:
        readers["time"] = clock
    readers = {role: reader for role, reader in readers.items() if role in columns}

    growing, unrated = Growing(), 0
    for block, read in _read_blocks(
        bad.full_blocks(_least_cells(header, columns)), columns, readers
    ):
        users, items = read.get("user", np.zeros(len(block), np.int32)), read["item"]
        values = read.get("rating", np.ones(len(block)))
        times = read.get("time", np.full(len(block), np.nan))
        faulty = (users < 0) | (items < 0) | np.isinf(values) | np.isinf(times)
        for index in np.flatnonzero(faulty).tolist():
            row = block.row(index)
            problems = (
                reader.problem(row.cells[columns[role]]) for role, reader in readers.items()
            )
            bad.reject(row, next(filter(None, problems), "it cannot be read"))
        if header.names and "rating" not in columns:
            for index in block.find(columns["item"], header.name(columns["item"])):
                faulty[index] |= bad.repeats_header(block.row(index))
        gaps = np.isnan(values)
        unrated += int(np.count_nonzero(gaps & ~faulty))
        growing.add(~(faulty | gaps), users, items, values, times)

    part = growing.part()
    part.item_ids, part.items = item_ids.finish(part.items)
    if "user" in columns:
        part.user_ids, part.users = user_ids.finish(part.users)
    else:
        part.user_ids = [options.as_user or ""]
    used = ", ".join(
        f"{role} from {header.label(columns[role])}" for role in _ROLES if role in readers
    )
    likes = "" if "rating" in columns else " With no rating column, each row is a like: a 1."
    notes.insert(0, f"{table.name}: read {counted(len(part.users), 'row')}; {used}.{likes}")
    if unrated:
        notes.append(f"{table.name}: left out {counted(unrated, 'row')} with no rating.")
    part.notes, part.skipped = notes + bad.notes(), bad.count
    return part


def _read_blocks(
    blocks: Iterable[Block], columns: Columns, readers: dict[Role, Ids | Floats]
) -> Iterator[tuple[Block, dict[Role, NDArray[Any]]]]:
    """Each block with its columns read. NumPy frees the interpreter, so packed ones share cores."""

    def read(role: Role) -> NDArray[Any]:
        return readers[role].read(_cells(block, columns, role))

    with ThreadPoolExecutor(2) as pool:
        for block in blocks:
            results = (
                pool.map(read, readers) if isinstance(block, PackedBlock) else map(read, readers)
            )
            yield block, dict(zip(readers, results, strict=True))


def _least_cells(header: Header, columns: Columns) -> int:
    """A row may stop before its unused cells. In a file, one that stops sooner has lost a field."""
    optional = () if header.table.delimiter else ("time",)
    return 1 + max(index for role, index in columns.items() if role not in optional)


def _cells(block: Block, columns: Columns, role: Role) -> Cells:
    if role == "item" and "year" in columns:
        rows = (row.cells for row in block.rows())
        return [_with_year(cells[columns["item"]], cells[columns["year"]]) for cells in rows]
    return block.column(columns[role])


def _with_year(title: object, year: object) -> object:
    digits = str(year).strip().removesuffix(".0")
    if isinstance(title, str) and title.strip() and digits.isdecimal() and len(digits) == 4:
        return title if year_of(title) else f"{title.strip()} ({digits})"
    return title


def _time_reader(
    header: Header, index: int, options: ReadOptions, notes: list[str]
) -> Times | None:
    sample, day_first = header.cells(index), options.day_first
    doubtful = next(filter(needs_day_order, sample), None)
    if doubtful and day_first is None:
        day_first = find_day_first(sample)
        if day_first is None:
            rows = header.table.peek(_ROWS_TO_FIND_DAY_ORDER)
            day_first = find_day_first({row.cells[index] for row in rows if index < len(row.cells)})
        if day_first is None:
            notes.append(
                f"{header.table.name}: left out the times, since {quoted(doubtful)} can be read "
                "two ways. Pass --day-first or --month-first to keep them."
            )
            return None
    return Times(header.name(index), sample, day_first, in_seconds=header.is_export)
