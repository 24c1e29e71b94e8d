"""Opening any source as a table. Files are told apart by their content, not their names."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from typing import BinaryIO

from recsql.errors import RecsqlError
from recsql.progress import Progress, silent
from recsql.readers import databases, records
from recsql.readers.delimited import read_delimited
from recsql.readers.files import Content, File, unpack
from recsql.readers.options import ReadOptions, Source
from recsql.readers.table import Table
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
    table.watch(_reporter(file, stream, progress))
    return table


def _reporter(file: File, stream: BinaryIO, progress: Progress) -> Callable[[], None]:
    size, reported = file.path.stat().st_size, 0

    def report() -> None:
        nonlocal reported
        if stream.tell() > reported:
            reported = stream.tell()
            progress(f"Reading {file.name}", reported, size)

    return report
