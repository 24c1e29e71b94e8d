"""Opening any source as a table. Files are told apart by their content, not their names."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

from recsql.errors import RecsqlError
from recsql.progress import Progress, silent
from recsql.readers import databases, records
from recsql.readers.delimited import read_delimited
from recsql.readers.files import Content, File, unpack
from recsql.readers.options import ReadOptions, Source
from recsql.readers.table import Block, Table
from recsql.readers.text import open_text
from recsql.readers.workbooks import is_workbook, read_workbook


@contextmanager
def open_table(
    source: Source, options: ReadOptions, content: Content, progress: Progress = silent
) -> Iterator[Table]:
    """The table in a source. `content` says which file of an archive, or sheet, is wanted."""
    with ExitStack() as stack:
        if isinstance(source, str) and databases.is_url(source):
            yield databases.read_url(source, options.query, stack)
        elif isinstance(source, str | PathLike | io.IOBase):
            file = unpack(source, content, stack)
            try:
                yield _read_file(file, options, content, progress, stack)
            except UnicodeError:
                raise RecsqlError(
                    f"{file.name}: it is not all in one encoding. Name one with --encoding."
                ) from None
        else:
            yield records.read_objects(source, options)


def _read_file(
    file: File, options: ReadOptions, content: Content, progress: Progress, stack: ExitStack
) -> Table:
    stream = stack.enter_context(file.path.open("rb"))
    start = stream.read(16)
    if start == b"SQLite format 3\0":
        return databases.read_sqlite(file, options.query, stack)
    if options.query is not None:
        raise RecsqlError(f"{file.name}: --query needs a SQLite file or a database URL.")
    if is_workbook(file.path):
        return read_workbook(file, options.sheet, content)
    if options.sheet is not None:
        raise RecsqlError(f"{file.name}: it is not a workbook. Leave out --sheet.")
    if start.startswith(b"PAR1\x15"):
        return databases.read_parquet(file, stack)

    text = stack.enter_context(open_text(file.name, stream, options.encoding))
    if options.delimiter is None and records.is_json(text):
        table = records.read_json(file.name, text)
    else:
        table = read_delimited(file.name, text, options.delimiter)
    blocks = _reporting(table, stream, file.path, progress)
    return Table(table.name, blocks, unit=table.unit, names=table.names, delimiter=table.delimiter)


def _reporting(table: Table, stream: IO[Any], path: Path, progress: Progress) -> Iterator[Block]:
    size, reported = path.stat().st_size, 0
    for block in table.blocks():
        done = stream.tell()
        if done - reported > size // 100 or reported < done == size:
            progress(f"Reading {table.name}", done, size)
            reported = done
        yield block
